package dev.taorun.cli;

import dev.taorun.RunningRank;
import dev.taorun.model.RankProcess;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
    customSynopsis = "taorun exec ID [--rank R] [-- COMMAND...]",
    description = "Open a shell or run a command in a running rank, and end with its exit code.")
final class ExecCommand extends RankCommand {
  @Override
  public boolean takesJobCommand() {
    return true;
  }

  @Override
  int run(Invocation call, RunningRank running) throws InterruptedException {
    List<String> words = call.jobCommand();
    // As for a job's own command, a single word is a script for bash.
    List<String> command =
        switch (words.size()) {
          case 0 -> List.of("/bin/bash");
          case 1 -> List.of("/bin/bash", "-c", "--", words.get(0));
          default -> words;
        };
    if (call.terminal().isInteractive()) {
      return InteractiveExec.run(running, command, call.terminal());
    }
    try (RankProcess process = running.exec(command, call.terminal().attached(Optional.empty()))) {
      return process.waitFor();
    }
  }
}
