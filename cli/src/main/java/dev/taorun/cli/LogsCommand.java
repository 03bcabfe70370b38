package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobId;
import dev.taorun.model.LogQuery;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Print a job's log.")
final class LogsCommand extends JobCommand {
  @Option(
      names = {"-f", "--follow"},
      description = "Go on until the job has ended.")
  boolean follow;

  @Option(names = "--tail", paramLabel = "N", description = "Only the last N lines of each rank.")
  @Nullable Integer tail;

  @Option(names = "--rank", paramLabel = "R", description = "Only this rank.")
  @Nullable Integer rank;

  @Option(
      names = "--attempt",
      paramLabel = "N",
      description = "This attempt of a job that was retried. Default: the newest.")
  @Nullable Integer attempt;

  @Override
  void checkFlags(Invocation call) {
    if (call.wantsJson()) {
      throw new InvalidInputException("-o json", "a log is text; leave the flag out");
    }
    query();
  }

  private LogQuery query() {
    LogQuery ofRanks = rank == null ? LogQuery.all() : LogQuery.all().withRank(rank);
    LogQuery ofAttempt = attempt == null ? ofRanks : ofRanks.withAttempt(attempt);
    return tail == null ? ofAttempt : ofAttempt.withTail(tail);
  }

  @Override
  int run(Invocation call, JobId id) throws InterruptedException {
    LogQuery query = query();
    Terminal terminal = call.terminal();
    if (follow) {
      Attachment.during(
          id,
          terminal,
          () ->
              call.taorun()
                  .follow(id, query, new LogPrinter(terminal), new StatusTicker(terminal)));
    } else {
      call.taorun().logs(id, query, new LogPrinter(terminal));
    }
    return ExitCodes.SUCCESS;
  }
}
