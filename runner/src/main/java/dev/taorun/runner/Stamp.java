package dev.taorun.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/**
 * The attributes by which a change to a file shows.
 *
 * @param identity differs once another file has taken the name
 */
record Stamp(long size, Instant modifiedAt, int identity) {
  static Stamp of(BasicFileAttributes attributes) {
    return new Stamp(
        attributes.size(),
        attributes.lastModifiedTime().toInstant(),
        Objects.hashCode(attributes.fileKey()));
  }

  /** Empty if the file is gone. */
  static Optional<Stamp> of(Path file) throws IOException {
    try {
      return Optional.of(
          of(Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
