package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.LostAttempt;
import dev.taorun.model.Reason;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.Locale;

/**
 * The JSON form of statuses, results and replicas. The public replies use it, and the history
 * stores it.
 */
public final class StatusFormat {
  private StatusFormat() {}

  public static Value encode(JobStatus status) {
    Fields fields =
        Fields.create()
            .put("job_id", status.jobId().value())
            .put("status", status.state().toString())
            .put("message", status.message());
    status.nodes().ifPresent(nodes -> fields.put("nodes", nodes));
    status
        .attempt()
        .ifPresent(
            attempt ->
                fields
                    .put("attempt", attempt)
                    .putList("lost_attempts", status.lostAttempts(), StatusFormat::encode));
    fields
        .put("labels", Value.ofTexts(status.labels()))
        .putText("created_at", status.createdAt())
        .putText("started_at", status.startedAt())
        .putText("finished_at", status.finishedAt())
        .putText("results_dir", status.resultsDir());
    return ProgressFormat.put(fields, status.progress(), status.metrics()).toValue();
  }

  private static Value encode(LostAttempt lost) {
    return Fields.create().put("attempt", lost.attempt()).put("message", lost.message()).toValue();
  }

  public static LostAttempt decodeLostAttempt(Fields fields) {
    return new LostAttempt(fields.integer("attempt"), fields.text("message"));
  }

  public static JobStatus decodeStatus(Value value) {
    Fields fields = Fields.of(value);
    JobState state =
        JobState.named(fields.text("status"))
            .orElseThrow(() -> new IllegalArgumentException("'status' is not a status"));
    JobStatus.Builder status =
        JobStatus.builder(new JobId(fields.text("job_id")), state, fields.text("message"))
            .labels(fields.texts("labels"));
    fields.find("attempt").map(Values::integer).ifPresent(status::attempt);
    fields.find("nodes").map(Values::integer).ifPresent(status::nodes);
    status.lostAttempts(fields.list("lost_attempts", lost -> decodeLostAttempt(Fields.of(lost))));
    fields.findInstant("created_at").ifPresent(status::createdAt);
    fields.findInstant("started_at").ifPresent(status::startedAt);
    fields.findInstant("finished_at").ifPresent(status::finishedAt);
    fields.findText("results_dir").map(Location::parse).ifPresent(status::resultsDir);
    ProgressFormat.progress(fields).ifPresent(status::progress);
    return status.metrics(ProgressFormat.metrics(fields)).build();
  }

  public static Value encode(Result result) {
    return Fields.create()
        .put("path", result.path())
        .put("uri", result.uri().toString())
        .put("size", result.size())
        .put("checkpoint", Value.of(result.checkpoint()))
        .put("deleted", Value.of(result.deleted()))
        .toValue();
  }

  public static Value encode(Replica replica) {
    Fields status =
        Fields.create()
            .put("phase", replica.phase().toString())
            .put("node", replica.node().map(Value::of).orElse(Value.ofNull()))
            .put(
                "readiness_issue",
                replica.readinessIssue().map(StatusFormat::encode).orElse(Value.ofNull()));
    return Fields.create()
        .put("rank", replica.rank())
        .put("name", replica.name())
        .put("status", status.toValue())
        .toValue();
  }

  private static Value encode(Reason reason) {
    return Fields.create().put("reason", reason.code()).put("message", reason.message()).toValue();
  }

  public static Replica decodeReplica(Value value) {
    Fields fields = Fields.of(value);
    Fields status = Fields.of(fields.get("status"));
    Replica.Phase phase = Replica.Phase.valueOf(status.text("phase").toUpperCase(Locale.ROOT));
    Replica.Builder replica = Replica.builder(fields.integer("rank"), fields.text("name"), phase);
    status.findText("node").ifPresent(replica::node);
    status
        .find("readiness_issue")
        .map(Fields::of)
        .ifPresent(
            issue ->
                replica.readinessIssue(new Reason(issue.text("reason"), issue.text("message"))));
    return replica.build();
  }
}
