package dev.taorun.cli;

import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    customSynopsis = "taorun resume ID [flags] [-- COMMAND...]",
    description =
        "Submit a new job that starts from an ended one's outputs, and print its id. A sweep or a pipeline continues under its own id.")
final class ResumeCommand extends JobCommand {
  @Mixin JobChanges changes = new JobChanges();

  @Override
  public boolean takesJobCommand() {
    return true;
  }

  @Override
  int run(Invocation call, JobId id) {
    changes.submit(call, call.taorun().resumption(id)).ifPresent(call::printSubmitted);
    return ExitCodes.SUCCESS;
  }

  @Override
  int run(Invocation call, Group group) {
    Group resumed = changes.resume(call, group);
    DetachedDriver.start(call, resumed);
    call.printSubmitted(resumed);
    return ExitCodes.SUCCESS;
  }
}
