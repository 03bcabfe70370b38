package dev.taorun.cli;

import dev.taorun.model.TransferProgress;
import java.time.Duration;
import java.util.function.Consumer;

/** Draws a transfer's progress on one line of a terminal. */
final class ProgressBar implements Consumer<TransferProgress> {
  private static final int WIDTH = 20;
  private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();

  private final Terminal terminal;
  private long lastDrawn = System.nanoTime() - REDRAW_NANOS;

  ProgressBar(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public synchronized void accept(TransferProgress progress) {
    if (System.nanoTime() - lastDrawn >= REDRAW_NANOS) {
      lastDrawn = System.nanoTime();
      int percent =
          progress.totalBytes() == 0 ? 100 : (int) (100 * progress.bytes() / progress.totalBytes());
      int filled = percent * WIDTH / 100;
      terminal.redraw(
          "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + percent + "% " + progress);
    }
  }
}
