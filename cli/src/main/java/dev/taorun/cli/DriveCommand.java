package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.GroupStatus;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description =
        "Start a sweep's or a pipeline's jobs from this process, and show them until its end.")
final class DriveCommand extends JobCommand {
  @Option(names = "--detached", hidden = true)
  boolean detached;

  @Override
  int run(Invocation call, JobId id) {
    call.taorun().status(id);
    throw new InvalidInputException(
        "ID", id + " is a single job, which needs no driver; 'taorun logs -f' follows it");
  }

  @Override
  int run(Invocation call, Group group) throws InterruptedException {
    if (detached) {
      group.drive(status -> {});
      return ExitCodes.SUCCESS;
    }
    return ExitCodes.of(
        Attachment.withSignalHandler(
            () -> DetachedDriver.start(call, group), () -> driveToEnd(call, group)));
  }

  /** If another process takes the group over, this one goes on watching. */
  static JobStatus driveToEnd(Invocation call, Group group) throws InterruptedException {
    GroupTicker ticker = new GroupTicker(call.terminal());
    group.drive(ticker);
    GroupStatus end = group.await(Optional.empty(), ticker);
    ticker.clear();
    call.print(end);
    if (end.summary().state() == JobState.ERROR) {
      group
          .culprit()
          .ifPresent(
              job ->
                  call.taorun()
                      .failureAnalysis(job)
                      .ifPresent(
                          why ->
                              call.terminal()
                                  .error("Why " + job + " failed:\n" + Tables.analysis(why))));
    }
    return end.summary();
  }
}
