package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The file that a download writes until it is whole. Its name is fixed, so that a later download
 * replaces what a killed one has left. A download that still runs can lose the name in the same
 * way, and then fails: its checksum covers the bytes that it received, and says nothing about
 * another's file.
 */
final class DraftFile {
  private final Downloader.Item item;
  private final Path path;
  private final Path target;

  /** It stays open to the end, so that no other file can get the same inode. */
  private @Nullable FileChannel file;

  private @Nullable Object identity;

  DraftFile(Downloader.Item item, Path target) {
    this.item = item;
    this.target = target;
    this.path =
        item.inPlace()
            ? target
            : target.resolveSibling(
                ".taorun-draft-" + UUID.nameUUIDFromBytes(item.name().getBytes(UTF_8)));
  }

  Path path() {
    return path;
  }

  /** Returns the channel that all ranges share. The first call creates the file. */
  synchronized FileChannel channel() throws IOException {
    if (file == null) {
      if (!item.inPlace()) {
        Files.deleteIfExists(path);
      }
      file =
          FileChannel.open(path, item.inPlace() ? CREATE : CREATE_NEW, READ, WRITE, NOFOLLOW_LINKS);
      identity = identityAtPath();
    }
    return file;
  }

  /** Gives the file its modification time and its final name, and returns that name. */
  synchronized Path publish() throws IOException {
    try (FileChannel whole = channel()) {
      if (!hasItsName()) {
        throw new IOException(
            "another program took its unfinished file away; let only one download write to the folder at a time");
      }
      // A file that is written in place may have been longer.
      whole.truncate(item.object().size());
    }
    Optional<Instant> modified = item.modifiedAt();
    if (modified.isPresent()) {
      Files.setLastModifiedTime(path, FileTime.from(modified.get()));
    }
    return item.inPlace() ? target : Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
  }

  synchronized void discard() throws IOException {
    if (file != null) {
      try {
        if (!item.inPlace() && hasItsName()) {
          Files.deleteIfExists(path);
        }
      } finally {
        file.close();
      }
    }
  }

  private boolean hasItsName() throws IOException {
    try {
      return Objects.equals(identity, identityAtPath());
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private @Nullable Object identityAtPath() throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).fileKey();
  }
}
