package dev.taorun.cli;

import dev.taorun.RunningRank;
import dev.taorun.TaorunException;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal.Signal;
import org.jline.terminal.TerminalBuilder;

/** Lends the user's terminal to a command in a rank, and gives it back as it was. */
final class InteractiveExec {
  private InteractiveExec() {}

  static int run(RunningRank rank, List<String> command, Terminal streams)
      throws InterruptedException {
    try (org.jline.terminal.Terminal device =
            TerminalBuilder.builder().system(true).dumb(false).graphemeCluster(false).build();
        RankProcess process = rank.exec(command, streams.attached(Optional.of(sizeOf(device))))) {
      // Ctrl-C is meant for the command, which gets it too if it shares this terminal.
      device.handle(Signal.INT, signal -> {});
      device.handle(Signal.WINCH, signal -> process.resize(sizeOf(device)));
      if (process.hasOwnTerminal()) {
        device.setAttributes(raw(device.getAttributes()));
      }
      return process.waitFor();
    } catch (IOException | IllegalStateException e) {
      throw new TaorunException(
          "This terminal cannot be used ("
              + e.getMessage()
              + "). To go without, pipe the output through cat.",
          e);
    }
  }

  private static StandardStreams.TerminalSize sizeOf(org.jline.terminal.Terminal device) {
    Size size = device.getSize();
    return new StandardStreams.TerminalSize(size.getColumns(), size.getRows());
  }

  /**
   * Every key and byte passes unchanged, since the rank's terminal does the echoing and editing.
   */
  private static Attributes raw(Attributes usual) {
    Attributes raw = new Attributes(usual);
    raw.setLocalFlags(
        EnumSet.of(
            Attributes.LocalFlag.ICANON,
            Attributes.LocalFlag.ECHO,
            Attributes.LocalFlag.IEXTEN,
            Attributes.LocalFlag.ISIG),
        false);
    raw.setInputFlags(
        EnumSet.of(
            Attributes.InputFlag.IXON, Attributes.InputFlag.ICRNL, Attributes.InputFlag.INLCR),
        false);
    raw.setOutputFlag(Attributes.OutputFlag.OPOST, false);
    raw.setControlChar(Attributes.ControlChar.VMIN, 1);
    raw.setControlChar(Attributes.ControlChar.VTIME, 0);
    return raw;
  }
}
