package dev.taorun.cli;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.JobId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A subcommand about one job. */
abstract class JobCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "ID", description = "The job's id, or the start of it.")
  @Nullable String id;

  @Override
  public final int run(Invocation call) throws InterruptedException {
    checkFlags(call);
    return run(call, call.resolve(requireNonNull(id)));
  }

  /** Refuses a mistake in the flags before the platform is asked for the job. */
  void checkFlags(Invocation call) {}

  abstract int run(Invocation call, JobId id) throws InterruptedException;
}
