package dev.taorun.cli;

import dev.taorun.JobFile;
import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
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

  @Override
  public final int run(Invocation call) throws InterruptedException {
    JobFile given = file == null ? JobFile.empty() : JobFile.read(file);
    if (changes.isGroup(call, given)) {
      Optional<Group> group = changes.submitGroup(call, given);
      return group.isPresent() ? afterSubmit(call, group.get()) : ExitCodes.SUCCESS;
    }
    Optional<JobId> id = changes.submit(call, given);
    return id.isPresent() ? afterSubmit(call, id.get()) : ExitCodes.SUCCESS;
  }

  abstract int afterSubmit(Invocation call, JobId id) throws InterruptedException;

  abstract int afterSubmit(Invocation call, Group group) throws InterruptedException;
}
