package dev.taorun.cli;

import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;

@Command(description = "Show where a job stands, and why.")
final class StatusCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    call.print(call.taorun().status(id));
    return ExitCodes.SUCCESS;
  }

  @Override
  int run(Invocation call, Group group) {
    call.print(group.status());
    return ExitCodes.SUCCESS;
  }
}
