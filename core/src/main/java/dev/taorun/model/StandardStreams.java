package dev.taorun.model;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/**
 * What a command in a rank reads and writes. The streams are never closed for you.
 *
 * @param terminal the size of the terminal that the command is to have, if any. Its errors then go
 *     to {@code out} too
 * @since 0.2.0
 */
public record StandardStreams(
    InputStream in, OutputStream out, OutputStream err, Optional<TerminalSize> terminal) {
  /** A terminal's size in characters. */
  public record TerminalSize(int columns, int rows) {}
}
