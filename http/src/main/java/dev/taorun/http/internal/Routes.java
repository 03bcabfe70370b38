package dev.taorun.http.internal;

import dev.taorun.Json;
import dev.taorun.Monitor;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;

/** Every route. {@code openapi.yaml} describes those of the API. */
@Singleton
final class Routes {
  private final List<Route> all;

  @Inject
  Routes(
      JobReplies jobs,
      LogReplies logs,
      ResultReplies results,
      Documents documents,
      Metrics metrics,
      Monitor monitor) {
    List<Route> routes =
        new ArrayList<>(
            List.of(
                Route.change("/v1/jobs", "submit", jobs::submit),
                Route.read("/v1/jobs", call -> new Page(call).send()),
                Route.read(
                    "/v1/jobs/{id}",
                    call -> call.json(Json.status(call.taorun().status(call.jobId())))),
                Route.read("/v1/jobs/{id}/logs", logs::send),
                Route.read(
                    "/v1/jobs/{id}/replicas",
                    call -> call.json(Json.replicas(call.taorun().replicas(call.jobId())))),
                Route.read(
                    "/v1/jobs/{id}/failure-analysis",
                    call ->
                        call.json(
                            Json.failureAnalysis(call.taorun().failureAnalysis(call.jobId())))),
                Route.read(
                    "/v1/jobs/{id}/metrics",
                    call -> call.json(Json.metrics(call.taorun().metrics(call.jobId())))),
                Route.read("/v1/jobs/{id}/results", results::list),
                Route.read("/v1/jobs/{id}/results/<path>", results::download),
                Route.change(
                    "/v1/jobs/{id}/cancel",
                    "cancel",
                    call -> call.json(Json.status(call.taorun().cancel(call.jobId())))),
                Route.change("/v1/jobs/{id}/resume", "resume", jobs::resume),
                Route.read("/metrics", metrics::send),
                Route.open("/healthz", context -> context.result("ok\n")),
                Route.open(
                    "/readyz",
                    context -> {
                      if (!monitor.isCurrent()) {
                        throw new Refusal(
                            HttpStatus.SERVICE_UNAVAILABLE,
                            "The server cannot see the jobs of every namespace; its log says why.");
                      }
                      context.result("ok\n");
                    })));
    routes.addAll(documents.routes());
    this.all = List.copyOf(routes);
  }

  List<Route> all() {
    return all;
  }
}
