package dev.taorun.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    customSynopsis = "taorun submit [FILE] [flags] [-- COMMAND...]",
    description = "Submit a job and print its id.")
final class SubmitCommand implements Subcommand {
  @Mixin JobOptions job = new JobOptions();

  @Override
  public boolean takesJobCommand() {
    return true;
  }

  @Override
  public int run(Invocation call) {
    job.submit(call).ifPresent(call::printSubmitted);
    return ExitCodes.SUCCESS;
  }
}
