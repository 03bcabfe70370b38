package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.JobId;
import picocli.CommandLine.Command;

@Command(description = "Show each rank of a job.")
final class ReplicasCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    call.print(call.taorun().replicas(id), Json::replicas, Tables::replicas);
    return ExitCodes.SUCCESS;
  }
}
