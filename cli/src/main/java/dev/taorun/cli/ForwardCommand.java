package dev.taorun.cli;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.RunningRank;
import dev.taorun.model.Value;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Reach a port of a running rank, such as TensorBoard's, from this machine.")
final class ForwardCommand extends RankCommand {
  private static final Pattern PORTS = Pattern.compile("(?:(\\d{1,5}):)?(\\d{1,5})");

  @Parameters(
      index = "1",
      paramLabel = "[LOCAL:]PORT",
      description = "The rank's port, and the one here if it differs. 0 takes any free one.")
  String ports = "";

  @Override
  int run(Invocation call, RunningRank running) throws InterruptedException {
    Matcher numbers = PORTS.matcher(ports);
    if (!numbers.matches()) {
      throw new InvalidInputException(
          "port", "must be like 6006 or 16006:6006, not '" + ports + "'");
    }
    int port = Integer.parseInt(numbers.group(2));
    try (RunningRank.Forwarding forwarding =
        running.forward(
            Integer.parseInt(requireNonNullElse(numbers.group(1), numbers.group(2))), port)) {
      String address = "127.0.0.1:" + forwarding.localPort();
      call.terminal()
          .print(
              call.wantsJson()
                  ? Json.write(Value.ofTexts(Map.of("address", address)))
                  : "http://" + address);
      call.terminal()
          .note(
              "that leads to port %d of rank %d, until Ctrl-C or the rank's end"
                  .formatted(port, rank));
      forwarding.awaitEnd();
    }
    call.terminal().note("rank " + rank + " has stopped");
    return ExitCodes.SUCCESS;
  }
}
