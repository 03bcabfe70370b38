package dev.taorun.cli;

import dev.taorun.Json;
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
    job.submit(call)
        .ifPresent(
            id ->
                call.terminal()
                    .print(call.wantsJson() ? Json.status(call.taorun().status(id)) : id.value()));
    return ExitCodes.SUCCESS;
  }
}
