package dev.taorun.workflow;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Value;
import dev.taorun.workflow.drive.EntryFormat;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Trial;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;

/**
 * One job of a sweep or a pipeline. A step that has not begun has the id that its job will get.
 *
 * @since 0.2.0
 */
public final class MemberStatus {
  private final JobId jobId;
  private final Member member;

  MemberStatus(JobId jobId, Member member) {
    this.jobId = jobId;
    this.member = member;
  }

  public JobId jobId() {
    return jobId;
  }

  /** A trial that was stopped early, and a step that was skipped, are {@code CANCELED}. */
  public JobState state() {
    return member.seen().state();
  }

  /** It may quote the job's output, so treat it as untrusted. */
  public String message() {
    return member.seen().message();
  }

  /** Its step, in a pipeline. */
  public Optional<String> step() {
    return Optional.of(member.step()).filter(name -> !name.isEmpty());
  }

  /** A trial's parameters, by their keys. */
  public Optional<Value.Mapping> parameters() {
    return member.trial().map(Trial::parameters);
  }

  /** A trial's best value of the sweep's metric. It is empty if the latest is NaN or infinite. */
  public Optional<Double> value() {
    return member.score().value();
  }

  /** The latest value of each metric. */
  public Map<String, Double> metrics() {
    return Collections.unmodifiableMap(member.seen().metrics());
  }

  Value toValue() {
    Value.Mapping keys =
        Value.emptyMapping()
            .with("job_id", Value.of(jobId.value()))
            .with("status", Value.of(state().toString()))
            .with("message", Value.of(message()))
            .with("metrics", EntryFormat.figures(metrics()));
    Value.Mapping placed = step().map(name -> keys.with("step", Value.of(name))).orElse(keys);
    return parameters()
        .map(
            values ->
                placed
                    .with("parameters", values)
                    .with("value", EntryFormat.figure(value().orElse(Double.NaN))))
        .orElse(placed);
  }

  @Override
  public String toString() {
    return jobId + " " + state() + ": " + message();
  }
}
