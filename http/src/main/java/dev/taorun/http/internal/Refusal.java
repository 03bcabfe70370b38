package dev.taorun.http.internal;

import io.javalin.http.HttpStatus;
import java.util.Map;

/** Refuses a request with a specific HTTP status, for a reason that arises in the HTTP layer. */
final class Refusal extends RuntimeException {
  private final HttpStatus status;
  private final Map<String, String> headers;

  Refusal(HttpStatus status, String detail) {
    this(status, detail, Map.of());
  }

  Refusal(HttpStatus status, String detail, Map<String, String> headers) {
    super(detail, null, false, false);
    this.status = status;
    this.headers = headers;
  }

  static Refusal untilLater(HttpStatus status, String detail) {
    return new Refusal(status, detail, Map.of("Retry-After", "1"));
  }

  HttpStatus status() {
    return status;
  }

  Map<String, String> headers() {
    return headers;
  }
}
