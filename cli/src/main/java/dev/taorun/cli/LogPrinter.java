package dev.taorun.cli;

import dev.taorun.model.LogLine;
import dev.taorun.model.LogSink;

/** Prints a log to standard output, with each line's rank when there are several. */
final class LogPrinter implements LogSink {
  private final Terminal terminal;
  private boolean labelled;

  LogPrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void begin(int rankCount) {
    labelled = rankCount > 1;
  }

  @Override
  public void accept(LogLine line) {
    terminal.log(labelled ? "[rank " + line.rank() + "] " : "", line.text());
  }

  @Override
  public void flush() {
    terminal.flush();
  }
}
