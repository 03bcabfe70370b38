package dev.taorun.cli;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.workflow.Group;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "taorun run [FILE] [flags] [-- COMMAND...]",
    description = "Submit a job, follow its log, and end with its outcome.")
final class RunCommand extends NewJobCommand {

  @Override
  int afterSubmit(Invocation call, Group group) throws InterruptedException {
    Runnable handOver =
        () -> {
          DetachedDriver.start(call, group);
          call.terminal()
              .note(
                  "detached; the group goes on.\n  Attach again: taorun drive %s\n  Stop it:      taorun cancel %s"
                      .formatted(group.id(), group.id()));
        };
    return ExitCodes.of(
        Attachment.withSignalHandler(
            handOver,
            () -> {
              call.terminal().note("submitted " + group.id());
              return DriveCommand.driveToEnd(call, group);
            }));
  }

  @Override
  int afterSubmit(Invocation call, JobId id) throws InterruptedException {
    Terminal terminal = call.terminal();
    // With -o json, the log goes to standard error, so that standard output has only the final
    // status.
    LogSink log =
        call.wantsJson() ? line -> terminal.error(line.toString()) : new LogPrinter(terminal);
    JobStatus end =
        Attachment.during(
            id,
            terminal,
            () -> {
              terminal.note("submitted " + id);
              return call.taorun().follow(id, LogQuery.all(), log, new StatusTicker(terminal));
            });
    if (end.state() == JobState.ERROR) {
      call.taorun().failureAnalysis(id).map(Tables::analysis).ifPresent(terminal::error);
    }
    if (call.wantsJson()) {
      call.print(end);
    }
    return ExitCodes.of(end);
  }
}
