package dev.taorun.cli;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Wait for a job to end, and exit with its outcome.")
final class WaitCommand extends JobCommand {
  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Give up after, say, 90s or 2h, with exit code 124.")
  @Nullable Duration timeout;

  @Override
  int run(Invocation call, JobId id) throws InterruptedException {
    Taorun taorun = call.taorun();
    JobStatus end =
        Attachment.during(
            id,
            call.terminal(),
            () -> timeout == null ? taorun.await(id) : taorun.await(id, timeout));
    call.print(end);
    return ExitCodes.of(end);
  }
}
