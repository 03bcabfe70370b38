package dev.taorun.platform.kubernetes.client;

import com.google.gson.JsonParseException;
import dev.taorun.platform.kubernetes.json.KubeJson;
import io.kubernetes.client.openapi.models.V1Status;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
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

  /** The error message that the server sent, or the status code if it sent none. */
  public String message() {
    try {
      V1Status status = KubeJson.parse(response.peekBody(MAX_ERROR_BYTES).string(), V1Status.class);
      return Optional.ofNullable(status).map(V1Status::getMessage).orElse("HTTP " + code());
    } catch (IOException | JsonParseException e) {
      return "HTTP " + code();
    }
  }

  /** Ends a read that another thread is blocked in. */
  public void abort() {
    call.cancel();
  }

  @Override
  public void close() {
    response.close();
  }
}
