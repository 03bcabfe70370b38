package dev.taorun.workflow;

import dev.taorun.JobGroup;
import dev.taorun.Json;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import dev.taorun.workflow.drive.Entry;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Standing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Where a sweep or a pipeline stands.
 *
 * @since 0.2.0
 */
public final class GroupStatus {
  private final JobStatus summary;
  private final List<MemberStatus> members;
  private final Optional<MemberStatus> best;
  private final boolean driven;

  GroupStatus(JobGroup group, Entry entry) {
    Standing standing = entry.standing();
    Function<Member, MemberStatus> statusOf =
        member -> new MemberStatus(group.memberId(member.name()), member);
    this.members = standing.members().stream().map(statusOf).toList();
    this.best = standing.bestMember().map(statusOf);
    this.driven = entry.isDriven();
    String advice =
        group.owner().isPresent() ? "" : "; 'taorun resume " + group.id() + "' starts one";
    String warning =
        driven || standing.state().hasEnded()
            ? ""
            : ". It has no driver, so no further job starts" + advice;
    JobStatus.Builder status =
        JobStatus.builder(group.id(), standing.state(), standing.message() + warning)
            .labels(group.labels())
            .createdAt(group.createdAt())
            .resultsDir(group.folder())
            .metrics(best.map(MemberStatus::metrics).orElse(Map.of()));
    entry.finishedAt().ifPresent(status::finishedAt);
    this.summary = status.build();
  }

  /** The group as if it were one job. Its metrics are those of the best trial. */
  public JobStatus summary() {
    return summary;
  }

  /** The members, in the order of the steps. A sweep's trials are ranked, with the best first. */
  public List<MemberStatus> members() {
    return members;
  }

  /** The best trial that has completed. In a pipeline, it is that of the first sweep. */
  public Optional<MemberStatus> best() {
    return best;
  }

  /**
   * Whether some process is starting the members. A driver that was killed counts for 30 s more.
   */
  public boolean isDriven() {
    return driven;
  }

  /** Writes a job's status, with {@code driven}, {@code members} and {@code best} added. */
  public String toJson() {
    Value.Mapping keys =
        Values.mapping(Json.parse(Json.status(summary)))
            .with("driven", Value.of(driven))
            .with(
                "members",
                new Value.Sequence(members.stream().map(MemberStatus::toValue).toList()));
    boolean sweeps =
        members.stream()
            .anyMatch(member -> member.step().isEmpty() || member.parameters().isPresent());
    return Json.write(
        sweeps ? keys.with("best", best.map(MemberStatus::toValue).orElse(Value.ofNull())) : keys);
  }

  @Override
  public String toString() {
    return summary.toString();
  }
}
