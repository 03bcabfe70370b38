package dev.taorun.internal.remote;

import dev.taorun.InvalidInputException;
import dev.taorun.NotAllowedException;
import dev.taorun.internal.plan.Parents;
import dev.taorun.internal.plan.Submitter;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.Scope;
import dev.taorun.internal.tracking.TrackedJob;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The one way in for a caller's jobs: each is held to the caller's limits, validated, and given its
 * owner.
 */
public record Admission(Host host, Caller caller, Jobs jobs) {
  /**
   * Everything that is wrong with the job.
   *
   * @throws NotAllowedException if it goes beyond the caller's limits
   */
  public List<Problem> problemsOf(JobSpec job) {
    rules().ifPresent(rules -> refuse(rules.ofCore(job)));
    List<Problem> problems = submitterOf(job).problemsOf(placed(job));
    if (problems.isEmpty()) {
      rules().ifPresent(rules -> refuse(rules.ofPlatform(job)));
    }
    return problems;
  }

  public List<Value> dryRun(JobSpec job) {
    JobSpec admitted = admit(job);
    return submitterOf(admitted).dryRun(admitted, new Origin(owner(), Optional.empty()));
  }

  public JobId submit(JobSpec job) {
    JobSpec admitted = admit(job);
    return submitterOf(admitted).submit(admitted, new Origin(owner(), Optional.empty()));
  }

  public JobId submit(JobSpec job, String key) {
    JobSpec admitted = admit(job);
    Origin.Request request = KeyedSubmits.requestOf(owner(), key, job);
    List<Target> targets =
        jobs.scope()
            .map(Scope::targets)
            .orElseGet(() -> List.of(jobs.sessions().targetOf(admitted)));
    return host.keyedSubmits()
        .submit(
            request,
            targets.stream().map(jobs.sessions()::open).toList(),
            () ->
                submitterOf(admitted).submit(admitted, new Origin(owner(), Optional.of(request))));
  }

  public Submitter submitterOf(JobSpec job) {
    Map<String, String> secrets = new HashMap<>(job.envVars());
    secrets.putAll(job.secrets());
    // A parent's results are read with the new job's keys, never with those of its owner.
    Jobs readable = jobs.readingWith(secretsOfJob -> host.storesOf(jobs, secrets));
    Function<JobId, TrackedJob> parent =
        id -> (caller.isAllowed("parent", id.value()) ? readable.ofAnyOwner() : readable).find(id);
    return host.submitterOf(
        jobs,
        secrets,
        new Parents(id -> parent.apply(id).view().status(), id -> parent.apply(id).storedJob()));
  }

  private JobSpec admit(JobSpec job) {
    if (caller.isRemote()) {
      List<Problem> problems = problemsOf(job);
      if (!problems.isEmpty()) {
        throw new InvalidInputException(problems);
      }
    }
    return placed(job);
  }

  private JobSpec placed(JobSpec job) {
    return jobs.scope()
        .flatMap(scope -> scope.targets().get(0).namespace())
        .filter(unused -> job.namespace().isEmpty())
        .map(namespace -> job.toBuilder().namespace(namespace).build())
        .orElse(job);
  }

  private Optional<CallerRules> rules() {
    return jobs.scope()
        .map(
            scope ->
                new CallerRules(
                    caller,
                    host.plugins().platforms(),
                    jobs.sessions().defaultTarget(),
                    scope.targets().stream()
                        .flatMap(target -> target.namespace().stream())
                        .toList()));
  }

  private Optional<String> owner() {
    return jobs.scope().flatMap(Scope::owner);
  }

  private static void refuse(List<Problem> problems) {
    if (!problems.isEmpty()) {
      throw new NotAllowedException(problems);
    }
  }
}
