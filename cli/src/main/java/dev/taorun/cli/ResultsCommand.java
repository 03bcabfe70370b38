package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.JobId;
import dev.taorun.model.Result;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "List the output files that a job has stored.")
final class ResultsCommand extends JobCommand {
  @Override
  int run(Invocation call, JobId id) {
    List<Result> results = call.taorun().results(id);
    if (call.wantsJson()) {
      call.terminal().print(Json.results(results));
    } else if (results.isEmpty()) {
      call.terminal().note("no output files are stored for " + id);
    } else {
      call.terminal().print(Tables.results(results));
    }
    return ExitCodes.SUCCESS;
  }
}
