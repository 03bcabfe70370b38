package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Stop jobs. One that has ended is left as it is.")
final class CancelCommand implements Subcommand {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "The jobs' ids.")
  List<JobId> ids = new ArrayList<>();

  @Override
  public int run(Invocation call) {
    int exitCode = ExitCodes.SUCCESS;
    List<JobStatus> statuses = new ArrayList<>();
    for (JobId id : ids) {
      try {
        statuses.add(
            call.workflows()
                .find(id)
                .map(group -> group.cancel().summary())
                .orElseGet(() -> call.taorun().cancel(id)));
      } catch (TaorunException e) {
        // Carry on, so that one wrong id does not leave the other jobs holding their GPUs.
        exitCode = Math.max(exitCode, call.report(e));
      }
    }
    if (call.wantsJson()) {
      call.terminal().print(Json.statuses(statuses));
    } else {
      statuses.forEach(status -> call.terminal().print(status.jobId() + " " + status.state()));
    }
    return exitCode;
  }
}
