package dev.taorun.cli;

import dev.taorun.JobFile;
import dev.taorun.model.JobId;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A subcommand that submits a new job, and the arguments that describe that job. */
abstract class NewJobCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "FILE", description = "A job file, in YAML or JSON.")
  @Nullable Path file;

  @Mixin JobChanges changes = new JobChanges();

  @Override
  public boolean takesJobCommand() {
    return true;
  }

  /** Submits the job and returns its id. For a dry run, it prints the plan and returns empty. */
  Optional<JobId> submit(Invocation call) {
    return changes.submit(call, file == null ? JobFile.empty() : JobFile.read(file));
  }
}
