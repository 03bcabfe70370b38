package dev.taorun.cli;

import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(description = "Print the completion script for bash and zsh.")
final class CompletionCommand implements Subcommand {
  @Override
  public int run(Invocation call) {
    call.terminal()
        .print(
            AutoComplete.bash(
                "taorun",
                new Cli(call.terminal(), call.environment())
                    .parser(new CommonOptions(), List.of())));
    return ExitCodes.SUCCESS;
  }
}
