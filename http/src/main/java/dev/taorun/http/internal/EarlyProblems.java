package dev.taorun.http.internal;

import io.javalin.http.HttpStatus;
import java.nio.ByteBuffer;
import java.util.List;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests that Jetty refuses before any route sees them, such as one with a malformed
 * path.
 */
final class EarlyProblems extends ErrorHandler {
  @Override
  public boolean errorPageForMethod(String method) {
    return true;
  }

  @Override
  protected void generateResponse(
      Request request,
      Response response,
      int code,
      @Nullable String message,
      @Nullable Throwable cause,
      Callback callback) {
    SafetyHeaders.ALL.forEach(response.getHeaders()::put);
    response.getHeaders().put("Content-Type", Problems.MEDIA_TYPE);
    String detail =
        code >= 500
            ? "The server failed."
            : "The request's path or headers are malformed or too long.";
    response.write(
        true,
        ByteBuffer.wrap(Problems.encode(HttpStatus.forStatus(code), detail, List.of())),
        callback);
  }
}
