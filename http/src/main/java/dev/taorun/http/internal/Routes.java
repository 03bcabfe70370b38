package dev.taorun.http.internal;

import dev.taorun.Json;
import dev.taorun.Monitor;
import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.MetricSeries;
import dev.taorun.model.Value;
import dev.taorun.workflow.Group;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every route. {@code openapi.yaml} describes those of the API. */
@Singleton
final class Routes {
  private final List<Route> all;

  @Inject
  Routes(
      JobReplies jobs,
      HistoryReplies history,
      LogReplies logs,
      ResultReplies results,
      Documents documents,
      Metrics metrics,
      Monitor monitor) {
    Stream<Route> api =
        Stream.of(
            Route.change("/v1/jobs", "submit", jobs::submit),
            Route.read("/v1/jobs", call -> new JobPage(call).send()),
            Route.read(
                "/v1/jobs/{id}",
                either(group -> group.status().toJson(), json(Taorun::status, Json::status))),
            Route.delete("/v1/jobs/{id}", history::delete),
            Route.read("/v1/jobs/{id}/deletion", history::previewDeletion),
            Route.read("/v1/jobs/{id}/job-file", history::jobFile),
            Route.read("/v1/jobs/{id}/logs", logs::send),
            Route.read("/v1/jobs/{id}/replicas", json(Taorun::replicas, Json::replicas)),
            Route.read(
                "/v1/jobs/{id}/failure-analysis",
                json(Taorun::failureAnalysis, Json::failureAnalysis)),
            Route.read("/v1/jobs/{id}/metrics", json(Taorun::metrics, Json::metrics)),
            Route.read("/v1/jobs/{id}/series", Routes::series),
            Route.read("/v1/jobs/{id}/results", results::list),
            Route.read("/v1/jobs/{id}/results/<path>", results::download),
            Route.change(
                "/v1/jobs/{id}/cancel",
                "cancel",
                either(group -> group.cancel().toJson(), json(Taorun::cancel, Json::status))),
            Route.change("/v1/jobs/{id}/resume", "resume", jobs::resume),
            Route.change("/v1/jobs/{id}/rerun", "rerun", jobs::rerun),
            Route.read("/v1/caller", Routes::caller),
            Route.read("/metrics", metrics::send),
            Route.open("/healthz", context -> context.result("ok\n")),
            Route.open("/readyz", context -> context.result(readiness(monitor))));
    this.all = Stream.concat(api, documents.routes().stream()).toList();
  }

  /** Calls the facade for the job in the path, and replies with the result as JSON. */
  private static <T> Route.ForCaller json(
      BiFunction<Taorun, JobId, T> operation, Function<T, String> encoder) {
    return call -> call.json(encoder.apply(operation.apply(call.taorun(), call.jobId())));
  }

  private static Route.ForCaller either(Function<Group, String> ofGroup, Route.ForCaller ofJob) {
    return call -> {
      Optional<Group> group = call.group();
      if (group.isPresent()) {
        call.json(ofGroup.apply(group.get()));
      } else {
        ofJob.serve(call);
      }
    };
  }

  private static void series(Call call) {
    int points = call.query("points").number("points").orElse(MetricSeries.ALL_POINTS);
    call.json(Json.series(call.taorun().series(call.jobId(), points)));
  }

  private static void caller(Call call) {
    call.json(Json.write(Value.emptyMapping().with("user", Value.of(call.caller().user()))));
  }

  private static String readiness(Monitor monitor) {
    if (!monitor.isCurrent()) {
      throw new Refusal(
          HttpStatus.SERVICE_UNAVAILABLE,
          "The server cannot see the jobs of every namespace; its log says why.");
    }
    return "ok\n";
  }

  List<Route> all() {
    return all;
  }
}
