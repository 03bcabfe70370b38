package dev.taorun.http.internal;

import dev.taorun.model.JobState;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;

/**
 * The server's metrics for Prometheus. No label contains a user, a job or anything else that a
 * caller chose.
 */
@Singleton
final class Metrics {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @Inject
  Metrics(Streams streams) {
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    registry.gauge("taorun.http.streams", streams, Streams::count);
  }

  void served(Route route, int status, Duration time) {
    registry
        .timer(
            "taorun.http.requests",
            "method",
            route.method().name(),
            "route",
            route.path(),
            "status",
            Integer.toString(status))
        .record(time);
  }

  void jobEnded(JobState state) {
    registry.counter("taorun.jobs.ended", "status", state.toString()).increment();
  }

  void webhookFailed() {
    registry.counter("taorun.webhook.failures").increment();
  }

  void send(Call call) {
    call.context()
        .contentType("text/plain; version=0.0.4; charset=utf-8")
        .result(registry.scrape());
  }
}
