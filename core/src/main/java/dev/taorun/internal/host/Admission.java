package dev.taorun.internal.host;

import static java.util.stream.Collectors.joining;

import dev.taorun.NotAllowedException;
import dev.taorun.internal.callers.CallerRules;
import dev.taorun.internal.callers.KeyedSubmits;
import dev.taorun.internal.doctor.Doctor;
import dev.taorun.internal.groups.StoredGroup;
import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.plugin.Policies;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.internal.tao.Parents;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.Scope;
import dev.taorun.internal.tracking.TrackedJob;
import dev.taorun.internal.tracking.Tracker;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Every job of a caller passes through this class, which checks it against the caller's limits,
 * applies the policies, validates it and sets its owner. The limits do not apply to what a policy
 * adds, because the operator installed that policy.
 */
public record Admission(Host host, Caller caller, Jobs jobs) {
  private static final Policies.Witness SILENT = (policy, before, after) -> {};

  /**
   * Everything that is wrong with the job.
   *
   * @throws NotAllowedException if it goes beyond the caller's limits, or a policy refuses it
   */
  public List<Problem> problemsOf(JobSpec asked) {
    JobSpec job = admit(asked);
    return submitterOf(job).problemsOf(job);
  }

  public Submitter.Preview dryRun(JobSpec asked) {
    JobSpec job = admit(asked, this::tellOfChanges);
    return submitterOf(job).dryRun(order(asked, job, Optional.empty()));
  }

  public JobId submit(JobSpec asked) {
    JobSpec job = admit(asked);
    return submitterOf(job).submit(order(asked, job, Optional.empty()));
  }

  public JobId submit(JobSpec asked, String key) {
    JobSpec job = admit(asked);
    Origin.Request request = KeyedSubmits.requestOf(owner(), key, asked);
    List<Target> targets =
        jobs.scope().map(Scope::targets).orElseGet(() -> List.of(jobs.sessions().targetOf(job)));
    return host.keyedSubmits()
        .submit(
            request,
            targets.stream().map(jobs.sessions()::open).toList(),
            () -> submitterOf(job).submit(order(asked, job, Optional.of(request))));
  }

  private Submitter.Order order(JobSpec asked, JobSpec job, Optional<Origin.Request> request) {
    return new Submitter.Order(asked, job, new Origin(owner(), request), Optional.empty());
  }

  public void submitMember(JobSpec asked, Submitter.Membership membership) {
    JobSpec job = admit(asked);
    submitterOf(job)
        .submit(
            new Submitter.Order(
                asked, job, new Origin(owner(), Optional.empty()), Optional.of(membership)));
  }

  /**
   * Applies the caller's limits and the policies, and returns the job as it would run. It is not
   * validated yet.
   */
  public JobSpec admit(JobSpec asked) {
    return admit(asked, SILENT);
  }

  public void requireLocal(String action) {
    if (caller.isRemote()) {
      refuse(List.of(Problem.of("", "A remote caller cannot " + action + ".")));
    }
  }

  public Doctor doctorFor(JobSpec job) {
    requireLocal("check the host");
    return new Doctor(host.plugins(), jobs.sessions(), host.settings(), submitterOf(job));
  }

  public Submitter submitterOf(JobSpec job) {
    Map<String, String> secrets = new HashMap<>(job.envVars());
    secrets.putAll(job.secrets());
    // A parent's results are read with the new job's credentials, and never with those of the
    // parent's owner.
    Jobs readable = jobs.readingWith(secretsOfJob -> host.storesOf(jobs, secrets));
    Function<JobId, TrackedJob> parent =
        id -> {
          Jobs visible = caller.isAllowed("parent", id.value()) ? readable.ofAnyOwner() : readable;
          return visible.find(
              StoredGroup.find(visible, id).map(StoredGroup::requireRepresentative).orElse(id));
        };
    return host.submitterOf(
        jobs,
        secrets,
        new Parents(
            id -> new Tracker(parent.apply(id)).refresh().status(),
            id -> parent.apply(id).storedJob()));
  }

  private JobSpec admit(JobSpec asked, Policies.Witness witness) {
    jobs.scope().ifPresent(scope -> refuse(rulesIn(scope).beyondLimits(asked)));
    JobSpec job =
        new Policies(host.plugins(), host.settings()).apply(placed(asked), caller, witness);
    // Even a policy may not move the job to where the caller could never find it again.
    jobs.scope().ifPresent(scope -> refuse(rulesIn(scope).outOfSight(job)));
    return placed(job);
  }

  private void tellOfChanges(JobPolicy policy, JobSpec before, JobSpec after) {
    Value.Mapping was = JobWriter.writeWhole(before);
    Value.Mapping is = JobWriter.writeWhole(after);
    String keys =
        Stream.of(was, is)
            .flatMap(job -> job.entries().keySet().stream())
            .distinct()
            .filter(key -> !was.get(key).equals(is.get(key)))
            .sorted()
            .collect(joining(", "));
    if (!keys.isEmpty()) {
      jobs.settings().notices().accept("The policy '" + policy.id() + "' has set " + keys + ".");
    }
  }

  private JobSpec placed(JobSpec job) {
    return jobs.scope()
        .flatMap(scope -> scope.targets().get(0).namespace())
        .filter(unused -> job.namespace().isEmpty())
        .map(namespace -> job.toBuilder().namespace(namespace).build())
        .orElse(job);
  }

  private CallerRules rulesIn(Scope scope) {
    List<String> namespaces =
        scope.targets().stream().flatMap(target -> target.namespace().stream()).toList();
    return new CallerRules(
        caller, host.plugins().platforms(), jobs.sessions().defaultTarget(), namespaces);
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
