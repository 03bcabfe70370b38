package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobId;
import dev.taorun.workflow.Group;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(description = "Say why a job died, or why it cannot get on.")
final class ExplainCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    Optional<FailureAnalysis> analysis = call.taorun().failureAnalysis(id);
    call.terminal()
        .print(
            call.wantsJson()
                ? Json.failureAnalysis(analysis)
                : analysis
                    .map(Tables::analysis)
                    .orElseGet(() -> Tables.noFailure(call.taorun().status(id))));
    return ExitCodes.SUCCESS;
  }

  @Override
  int run(Invocation call, Group group) {
    Optional<JobId> culprit = group.culprit();
    if (culprit.isPresent()) {
      call.terminal().note("this is about " + culprit.get());
      return run(call, culprit.get());
    }
    call.terminal()
        .print(
            call.wantsJson()
                ? Json.failureAnalysis(Optional.empty())
                : "No job of the group has failed. " + group.status());
    return ExitCodes.SUCCESS;
  }
}
