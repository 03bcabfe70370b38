package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * The file attributes that show whether a file has changed.
 *
 * @param changedAt the kernel's time of the last change (ctime), which no program can set back
 * @param identity the device and the inode, which differ once another file has taken the name
 */
record Stamp(
    long size, Instant modifiedAt, Instant changedAt, String identity, boolean executable) {
  private static final int OWNER_MAY_RUN = 0b001_000_000;
  private static final long LARGE_PRIME = 1_099_511_628_211L;

  /** Reads the attributes without following a link. The result is empty if the file is gone. */
  static Optional<Stamp> of(Path file) throws IOException {
    Map<String, Object> found;
    try {
      found =
          Files.readAttributes(
              file, "unix:size,lastModifiedTime,ctime,dev,ino,mode", LinkOption.NOFOLLOW_LINKS);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
    return Optional.of(
        new Stamp(
            (long) requireNonNull(found.get("size")),
            ((FileTime) requireNonNull(found.get("lastModifiedTime"))).toInstant(),
            ((FileTime) requireNonNull(found.get("ctime"))).toInstant(),
            found.get("dev") + ":" + Long.toUnsignedString((long) requireNonNull(found.get("ino"))),
            ((int) requireNonNull(found.get("mode")) & OWNER_MAY_RUN) != 0));
  }

  /**
   * Returns a hash that is the same in every process, so a restarted runner recognizes an unchanged
   * file.
   */
  long digest() {
    return LongStream.of(
            size,
            modifiedAt.getEpochSecond(),
            modifiedAt.getNano(),
            changedAt.getEpochSecond(),
            changedAt.getNano(),
            identity.hashCode())
        .reduce(1, (digest, part) -> digest * LARGE_PRIME + part);
  }
}
