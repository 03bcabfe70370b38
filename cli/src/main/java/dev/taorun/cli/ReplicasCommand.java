package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.JobId;
import dev.taorun.model.Replica;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "Show each rank of a job.")
final class ReplicasCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    List<Replica> replicas = call.taorun().replicas(id);
    call.terminal().print(call.wantsJson() ? Json.replicas(replicas) : Tables.replicas(replicas));
    return ExitCodes.SUCCESS;
  }
}
