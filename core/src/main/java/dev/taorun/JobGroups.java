package dev.taorun;

import dev.taorun.internal.groups.Freezer;
import dev.taorun.internal.groups.StoredGroup;
import dev.taorun.internal.host.Admission;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import java.util.List;
import java.util.Optional;

/**
 * Stores groups of jobs, for code that decides which jobs to run, such as {@code taorun-workflow}.
 * See {@link Taorun#groups}.
 *
 * @since 0.2.0
 */
public final class JobGroups {
  private final Taorun taorun;
  private final Admission admission;

  JobGroups(Taorun taorun, Admission admission) {
    this.taorun = taorun;
    this.admission = admission;
  }

  /**
   * Lays the file over those that it extends and {@code defaults.yaml}. Nothing that is made from
   * the result inherits again.
   */
  public JobFile withInherited(JobFile file) {
    return Inheritance.of(admission, file).asWhole();
  }

  /**
   * The results root that a group of these jobs would have.
   *
   * @throws InvalidInputException if they have none that this process can read, or do not share one
   *     platform, namespace and root
   */
  public Location resultsRootOf(List<JobSpec> members) {
    return freezerOf(members).root();
  }

  /**
   * Stores the file under the results root, with its workdirs and spec files and without its
   * secrets. It starts nothing.
   *
   * @param name the start of the group's id
   * @param members loaded jobs that together use every workdir, spec file and secret of the file
   * @param idempotencyKey makes the call safe to repeat, as in {@link Taorun#submit(JobSpec,
   *     String)}
   */
  public JobGroup create(
      String name, JobFile file, List<JobSpec> members, Optional<String> idempotencyKey) {
    Freezer.Frozen frozen =
        freezerOf(members).create(file.keys(), file.baseDirectory(), name, idempotencyKey);
    return new JobGroup(taorun, this, frozen.group(), frozen.secrets());
  }

  /**
   * Looks in the history, and then under the default results root. The id of a plain job costs no
   * request.
   */
  public Optional<JobGroup> find(JobId id) {
    return StoredGroup.find(admission.jobs(), id)
        .map(group -> new JobGroup(taorun, this, group, admission.caller().secrets()));
  }

  /** The caller's groups that the history has. */
  public List<JobGroup> known() {
    return admission.jobs().history().groups().ids().stream()
        .flatMap(id -> find(id).stream())
        .toList();
  }

  Admission admission() {
    return admission;
  }

  Freezer freezerOf(List<JobSpec> members) {
    return new Freezer(
        admission.jobs(), members.stream().map(admission::admit).toList(), admission::submitterOf);
  }
}
