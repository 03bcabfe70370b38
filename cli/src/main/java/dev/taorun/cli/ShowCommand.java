package dev.taorun.cli;

import dev.taorun.JobFile;
import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;

@Command(description = "Print a job's file as it was submitted, without its secrets.")
final class ShowCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    call.print(
        call.taorun().history().submitted(id),
        JobFile::toJson,
        file -> file.toYaml().stripTrailing());
    return ExitCodes.SUCCESS;
  }

  @Override
  int run(Invocation call, Group group) {
    call.print(group.submitted(), JobFile::toJson, file -> file.toYaml().stripTrailing());
    return ExitCodes.SUCCESS;
  }
}
