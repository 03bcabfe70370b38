package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;

/**
 * Cuts a log's bytes into lines, for platforms. Only a newline ends a line. Bytes that are not
 * UTF-8 become U+FFFD, and a line is broken at about 1 MiB so that memory stays bounded.
 */
public final class LineSplitter {
  private static final int MAX_LINE_BYTES = 1 << 20;

  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();
  private final Consumer<String> lines;

  public LineSplitter(Consumer<String> lines) {
    this.lines = lines;
  }

  /** Does one read and passes on the lines that it completes. Returns false at the end of input. */
  public boolean readFrom(InputStream input) throws IOException {
    int count = input.read(buffer);
    int start = 0;
    for (int i = 0; i < count; i++) {
      if (buffer[i] == '\n') {
        emit(start, i);
        start = i + 1;
      } else if (unfinished.size() >= MAX_LINE_BYTES && startsCharacter(buffer[i])) {
        emit(start, i);
        start = i;
      }
    }
    if (start < count) {
      unfinished.write(buffer, start, count - start);
    }
    return count >= 0;
  }

  /** Reads to the present end of the input. */
  public void readAll(InputStream input) throws IOException {
    boolean more = true;
    while (more) {
      more = readFrom(input);
    }
  }

  /** Passes on a last line that has no newline. */
  public void finish() {
    if (unfinished.size() > 0) {
      emit(0, 0);
    }
  }

  private void emit(int start, int end) {
    if (unfinished.size() == 0) {
      lines.accept(new String(buffer, start, end - start, UTF_8));
      return;
    }
    unfinished.write(buffer, start, end - start);
    String line = unfinished.toString(UTF_8);
    unfinished.reset();
    lines.accept(line);
  }

  private static boolean startsCharacter(byte value) {
    return (value & 0xC0) != 0x80;
  }
}
