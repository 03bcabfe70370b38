package dev.taorun.spi;

import dev.taorun.PlatformException;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Carries out {@link LogFile#send}. */
record LogFileReader(LogFile file, LogQuery query, LogSink sink) {
  private static final int PIECE_BYTES = 1 << 20;
  private static final int TAIL_BYTES = 64 << 10;
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(50);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  boolean send(int rank) {
    LineSplitter lines = new LineSplitter(text -> sink.accept(LogLine.of(rank, text)));
    long offset = query.tail().isPresent() ? startOfLast(query.tail().getAsInt()) : 0;
    Optional<LogFile.Piece> piece = read(offset, PIECE_BYTES);
    boolean found = piece.isPresent();
    long silentSince = System.nanoTime();
    while (piece.isPresent()) {
      byte[] bytes = piece.get().bytes().array();
      offset += bytes.length;
      feed(bytes, lines);
      sink.flush();
      silentSince = bytes.length > 0 ? System.nanoTime() : silentSince;
      boolean more =
          bytes.length == PIECE_BYTES
              || (query.follow()
                  && piece.get().mayGrow()
                  && Deadline.sleep(pauseAfter(Duration.ofNanos(System.nanoTime() - silentSince))));
      piece = more ? read(offset, PIECE_BYTES) : Optional.empty();
    }
    lines.finish();
    sink.flush();
    return found;
  }

  private static Duration pauseAfter(Duration silence) {
    return Collections.min(List.of(LONGEST_PAUSE, SHORTEST_PAUSE.plus(silence.dividedBy(10))));
  }

  private static void feed(byte[] bytes, LineSplitter lines) {
    try {
      lines.readAll(new ByteArrayInputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whoever follows also watches the job, and decides when an outage has lasted too long. */
  private Optional<LogFile.Piece> read(long offset, int length) {
    while (true) {
      try {
        return file.read(offset, length);
      } catch (PlatformException e) {
        if (!query.follow() || !e.isUnreachable()) {
          throw e;
        }
        if (!Deadline.sleep(LONGEST_PAUSE)) {
          return Optional.empty();
        }
      }
    }
  }

  private long startOfLast(int lineCount) {
    long size = read(0, 0).map(LogFile.Piece::fileSize).orElse(0L);
    if (lineCount == 0) {
      return size;
    }
    int newlines = 0;
    // The last byte belongs to the last line, whether or not it is a newline.
    for (long end = size - 1; end > 0; end -= TAIL_BYTES) {
      long start = Math.max(0, end - TAIL_BYTES);
      byte[] block =
          read(start, (int) (end - start)).map(piece -> piece.bytes().array()).orElse(new byte[0]);
      for (int i = block.length - 1; i >= 0; i--) {
        if (block[i] == '\n' && ++newlines == lineCount) {
          return start + i + 1;
        }
      }
    }
    return 0;
  }
}
