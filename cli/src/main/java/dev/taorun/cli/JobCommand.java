package dev.taorun.cli;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A subcommand about one job, or about a group that stands for one. */
abstract class JobCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "ID", description = "The job's id, or the start of it.")
  @Nullable String id;

  @Override
  public final int run(Invocation call) throws InterruptedException {
    checkFlags(call);
    JobId whole = call.resolve(requireNonNull(id));
    Optional<Group> group = call.workflows().find(whole);
    return group.isPresent() ? run(call, group.get()) : run(call, whole);
  }

  int run(Invocation call, Group group) throws InterruptedException {
    return run(call, call.jobOf(group));
  }

  /** Refuses a mistake in the flags before the platform is asked for the job. */
  void checkFlags(Invocation call) {}

  abstract int run(Invocation call, JobId id) throws InterruptedException;
}
