package dev.taorun.http.internal;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.Monitor;
import dev.taorun.TaorunException;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Value;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;

/**
 * Counts each job's end, and posts it to the operator's URL if there is one. No message names that
 * URL, which is often a credential.
 */
@Singleton
public final class Webhook implements Monitor.Listener {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Optional<URI> url;
  private final Metrics metrics;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();

  @Inject
  Webhook(ServerSettings settings, Metrics metrics) {
    this.url = settings.webhook();
    this.metrics = metrics;
  }

  public static URI parse(String url) {
    try {
      return HttpRequest.newBuilder(URI.create(url)).build().uri();
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("webhook", "must be an http or https URL");
    }
  }

  @Override
  public void onEnd(String owner, JobStatus status) {
    Optional<String> failure = url.flatMap(target -> post(target, owner, status));
    if (failure.isPresent()) {
      metrics.webhookFailed();
      throw new TaorunException("The webhook " + failure.get() + ".");
    }
    metrics.jobEnded(status.state());
  }

  /** Returns why it failed, if it did. */
  private Optional<String> post(URI target, String owner, JobStatus status) {
    Value body = ((Value.Mapping) Json.parse(Json.status(status))).with("user", Value.of(owner));
    HttpRequest request =
        HttpRequest.newBuilder(target)
            .timeout(TIMEOUT)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)))
            .build();
    try {
      // Do not read the reply's body, because the timeout does not cover it.
      HttpResponse<InputStream> reply =
          client.send(request, HttpResponse.BodyHandlers.ofInputStream());
      reply.body().close();
      return reply.statusCode() / 100 == 2
          ? Optional.empty()
          : Optional.of("answered HTTP " + reply.statusCode());
    } catch (IOException e) {
      return Optional.of("could not be reached (" + e.getClass().getSimpleName() + ")");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("was cut off by the server's stop");
    }
  }
}
