package dev.taorun.platform.kubernetes.client;

import com.google.gson.JsonParseException;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Status;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.Optional;
import okhttp3.Call;
import okhttp3.Response;

/** An answer from the API server whose body may still be arriving. */
public final class Reply implements AutoCloseable {
  private static final long MAX_ERROR_BYTES = 8192;

  private final Call call;
  private final Response response;

  Reply(Call call, Response response) {
    this.call = call;
    this.response = response;
  }

  public int code() {
    return response.code();
  }

  public boolean isSuccessful() {
    return response.isSuccessful();
  }

  public InputStream body() {
    return response.body().byteStream();
  }

  /** Returns the body as a stream whose reads can be interrupted, unlike a plain socket's. */
  public InputStream interruptibleBody() {
    return Channels.newInputStream(
        Channels.newChannel(
            new FilterInputStream(body()) {
              @Override
              public void close() {
                abort();
              }
            }));
  }

  Optional<Duration> retryAfter() {
    return Optional.ofNullable(response.header("Retry-After"))
        .filter(text -> text.matches("\\d{1,4}"))
        .map(text -> Duration.ofSeconds(Long.parseLong(text)));
  }

  /** Whether the same request may well succeed in a moment. */
  boolean isWorthRetrying() {
    return code() == 429 || code() >= 500 || lostRace();
  }

  /**
   * Whether a create lost a race for another object, and so may succeed if it is sent again. A
   * create must update the usage of each ResourceQuota that counts it, and fails with the same code
   * as for a duplicate if someone else has just done so. Only the reason tells the two apart.
   */
  private boolean lostRace() {
    return code() == HttpURLConnection.HTTP_CONFLICT
        && call.request().method().equals("POST")
        && hasReason("Conflict");
  }

  /** Whether a create was refused because the object is there already. */
  boolean isDuplicate() {
    return code() == HttpURLConnection.HTTP_CONFLICT && hasReason("AlreadyExists");
  }

  /** The error message that the server sent, or the status code if it sent none. */
  public String message() {
    return messageOf(response);
  }

  static String messageOf(Response response) {
    return statusOf(response).map(V1Status::getMessage).orElse("HTTP " + response.code());
  }

  /** Ends a read that another thread is blocked in. */
  public void abort() {
    call.cancel();
  }

  @Override
  public void close() {
    response.close();
  }

  private boolean hasReason(String reason) {
    return statusOf(response).map(V1Status::getReason).filter(reason::equals).isPresent();
  }

  private static Optional<V1Status> statusOf(Response response) {
    try {
      return Optional.ofNullable(
          KubeJson.parse(response.peekBody(MAX_ERROR_BYTES).string(), V1Status.class));
    } catch (IOException | JsonParseException e) {
      return Optional.empty();
    }
  }
}
