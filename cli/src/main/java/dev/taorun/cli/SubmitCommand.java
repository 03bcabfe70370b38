package dev.taorun.cli;

import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "taorun submit [FILE] [flags] [-- COMMAND...]",
    description = "Submit a job and print its id.")
final class SubmitCommand extends NewJobCommand {

  @Override
  int afterSubmit(Invocation call, JobId id) {
    call.printSubmitted(id);
    return ExitCodes.SUCCESS;
  }

  @Override
  int afterSubmit(Invocation call, Group group) {
    DetachedDriver.start(call, group);
    call.printSubmitted(group);
    return ExitCodes.SUCCESS;
  }
}
