package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    customSynopsis = "taorun rerun ID [flags] [-- COMMAND...]",
    description = "Submit a job afresh, with the code that it ran, and print the new id.")
final class RerunCommand extends JobCommand {
  @Mixin JobChanges changes = new JobChanges();

  @Override
  public boolean takesJobCommand() {
    return true;
  }

  @Override
  int run(Invocation call, JobId id) {
    changes.submit(call, call.taorun().history().repetition(id)).ifPresent(call::printSubmitted);
    return ExitCodes.SUCCESS;
  }

  @Override
  int run(Invocation call, Group group) {
    throw new InvalidInputException(
        "ID",
        "%s is a group. Submit its file again, or rerun one of its jobs".formatted(group.id()));
  }
}
