package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.Deletion;
import dev.taorun.JobFile;
import dev.taorun.Json;
import dev.taorun.model.Value;
import dev.taorun.workflow.Group;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;

/** Serves the routes that show what was submitted, and that delete a job. */
@Singleton
final class HistoryReplies {
  private static final String RESULTS = "results";

  @Inject
  HistoryReplies() {}

  void jobFile(Call call) {
    JobFile file =
        call.group()
            .map(Group::submitted)
            .orElseGet(() -> call.taorun().history().submitted(call.jobId()));
    if (requireNonNullElse(call.context().header("Accept"), "").contains("yaml")) {
      call.context().contentType("application/yaml").result(file.toYaml().getBytes(UTF_8));
    } else {
      call.json(file.toJson());
    }
  }

  void previewDeletion(Call call) {
    boolean withResults = call.query(RESULTS).flag(RESULTS);
    call.json(Json.deletion(deletionOf(call, withResults)));
  }

  void delete(Call call) {
    boolean withResults = call.query(RESULTS).flag(RESULTS);
    call.addToAudit(RESULTS, Value.of(withResults));
    Deletion deletion = deletionOf(call, withResults);
    deletion.carryOut();
    call.json(Json.deletion(deletion));
  }

  private static Deletion deletionOf(Call call, boolean withResults) {
    return call.group()
        .map(group -> group.deletion(withResults))
        .orElseGet(() -> call.taorun().history().deletion(call.jobId(), withResults));
  }
}
