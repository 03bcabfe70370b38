package dev.taorun.spi;

import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A rank's log, for a platform that keeps it in a file. The platform reads pieces of it, and {@link
 * #send} does the rest of {@link Platform.Session#logs}.
 *
 * @since 0.2.0
 */
@FunctionalInterface
public interface LogFile {
  /**
   * A part of the file.
   *
   * @param bytes is backed by an array that holds nothing else
   * @param fileSize the size of the whole file
   * @param mayGrow whether the rank was still running before the part was read
   */
  record Piece(ByteBuffer bytes, long fileSize, boolean mayGrow) {}

  /**
   * Reads this many bytes, or as many as there are. The result is empty if there is no such file.
   */
  Optional<Piece> read(long offset, int length);

  /**
   * Passes on the lines that the query asks for. A reader that follows outlasts an outage, and
   * looks less often while the rank is silent.
   *
   * @return false if there is no such file
   */
  default boolean send(int rank, LogQuery query, LogSink sink) {
    return new LogFileReader(this, query, sink).send(rank);
  }
}
