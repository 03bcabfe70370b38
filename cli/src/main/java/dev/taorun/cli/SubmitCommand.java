package dev.taorun.cli;

import picocli.CommandLine.Command;

@Command(
    customSynopsis = "taorun submit [FILE] [flags] [-- COMMAND...]",
    description = "Submit a job and print its id.")
final class SubmitCommand extends NewJobCommand {

  @Override
  public int run(Invocation call) {
    submit(call).ifPresent(call::printSubmitted);
    return ExitCodes.SUCCESS;
  }
}
