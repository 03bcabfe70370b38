package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "List jobs, newest first.")
final class ListCommand implements Subcommand {
  @Option(
      names = {"-l", "--label"},
      split = ",",
      paramLabel = "KEY=VALUE",
      description = "Only jobs with this label.")
  List<String> labels = new ArrayList<>();

  @Option(
      names = "--status",
      split = ",",
      paramLabel = "STATUS",
      description = "Only jobs with this status.")
  List<JobState> states = new ArrayList<>();

  @Override
  public int run(Invocation call) {
    JobQuery query = JobQuery.all();
    for (String label : labels) {
      Assignment assignment = Assignment.parse("-l", label);
      query = query.withLabel(assignment.name(), assignment.value());
    }
    for (JobState state : states) {
      query = query.withState(state);
    }
    List<JobStatus> jobs = call.workflows().list(query);
    if (call.wantsJson()) {
      call.terminal().print(Json.statuses(jobs));
    } else if (jobs.isEmpty()) {
      call.terminal().note("no jobs");
    } else {
      call.terminal().print(Tables.jobs(jobs, Instant.now()));
    }
    return ExitCodes.SUCCESS;
  }
}
