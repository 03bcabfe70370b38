package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.StorageException;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Downloads objects in parallel, and large ones in several ranges. A file gets its final name only
 * once its size and checksum are right. It also gets its item's modification time, by which a later
 * run recognizes it and skips it.
 */
public final class Downloader {
  private static final int THREADS = 16;
  private static final long RANGE_BYTES = 32 << 20;
  private static final int BUFFER_BYTES = 128 << 10;

  private final Stores stores;
  private final Retry retry;
  private final Consumer<TransferProgress> onProgress;
  private final AtomicLong filesDone = new AtomicLong();
  private final AtomicLong bytesDone = new AtomicLong();
  private final List<Item> items;
  private final long totalBytes;
  private boolean flushing;

  /**
   * One file to fetch.
   *
   * @param inPlace whether the file is a mount point, which can be written in place but not
   *     replaced
   * @param modifiedAt the modification time that the file is given
   * @param fingerprint tells the file apart from an earlier download with the same size and time
   */
  public record Item(
      StoredObject object,
      SafeFolder folder,
      String name,
      boolean inPlace,
      Optional<Instant> modifiedAt,
      Optional<Long> fingerprint) {
    /** Makes an item whose file gets the modification time of its object. */
    public Item(StoredObject object, SafeFolder folder, String name, boolean inPlace) {
      this(object, folder, name, inPlace, object.modifiedAt(), Optional.empty());
    }
  }

  /** A file that is being downloaded. */
  private record Transfer(Item item, Path target, Path draft, AtomicLong rangesLeft) {}

  private record Range(Transfer transfer, long offset, long length) {}

  /** Prepares a download. {@code onProgress} is called from many threads. */
  public Downloader(
      Stores stores, Retry retry, List<Item> items, Consumer<TransferProgress> onProgress) {
    this.stores = stores;
    this.retry = retry;
    this.items = items;
    this.onProgress = onProgress;
    this.totalBytes = items.stream().mapToLong(item -> item.object().size()).sum();
  }

  /**
   * Makes the download flush large files to disk as they arrive, because unwritten pages count
   * against a container's memory limit.
   */
  public Downloader inLittleMemory() {
    flushing = true;
    return this;
  }

  /** Downloads the files, and returns how many were skipped because they were already there. */
  public int run() {
    Clashes.requireDistinctNames(items);
    List<Transfer> transfers = items.stream().flatMap(item -> plan(item).stream()).toList();
    advance(0, 0);
    try {
      Parallel.forEach(
          transfers.stream().flatMap(Downloader::ranges).toList(), THREADS, this::fetch);
    } catch (RuntimeException e) {
      transfers.forEach(transfer -> discard(transfer, e));
      throw e;
    }
    try {
      Clashes.requireDistinctFiles(items);
    } catch (IOException e) {
      throw StorageException.refused("Cannot check the files: " + IoErrors.describe(e), e);
    }
    return items.size() - transfers.size();
  }

  private Optional<Transfer> plan(Item item) {
    try {
      Path target = item.folder().prepare(item.name());
      if (isCurrent(target, item)) {
        filesDone.incrementAndGet();
        bytesDone.addAndGet(item.object().size());
        return Optional.empty();
      }
      Path draft =
          item.inPlace()
              ? target
              : target.resolveSibling(
                  ".taorun-draft-" + UUID.nameUUIDFromBytes(item.name().getBytes(UTF_8)));
      return Optional.of(new Transfer(item, target, draft, new AtomicLong(rangeCount(item))));
    } catch (IOException e) {
      throw cannotSave(item, e);
    }
  }

  private static boolean isCurrent(Path file, Item item) throws IOException {
    if (item.modifiedAt().isEmpty() || !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      return false;
    }
    long size = item.object().size();
    return Files.size(file) == size
        && Files.getLastModifiedTime(file).toMillis() == item.modifiedAt().get().toEpochMilli()
        && (item.fingerprint().isEmpty()
            || item.fingerprint().get() == Fingerprints.of(file, size));
  }

  private static long rangeCount(Item item) {
    return Math.max(1, (item.object().size() + RANGE_BYTES - 1) / RANGE_BYTES);
  }

  private static Stream<Range> ranges(Transfer transfer) {
    long size = transfer.item().object().size();
    return LongStream.range(0, rangeCount(transfer.item()))
        .map(index -> index * RANGE_BYTES)
        .mapToObj(offset -> new Range(transfer, offset, Math.min(RANGE_BYTES, size - offset)));
  }

  private void fetch(Range range) {
    Transfer transfer = range.transfer();
    try {
      try (FileChannel file =
          FileChannel.open(
              transfer.draft(),
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              LinkOption.NOFOLLOW_LINKS)) {
        AtomicLong copied = new AtomicLong();
        retry.run(() -> copy(range, file, copied));
        if (flushing && range.length() == RANGE_BYTES) {
          file.force(false);
        }
        if (transfer.rangesLeft().decrementAndGet() > 0) {
          return;
        }
        verify(transfer.item().object(), file);
      }
      publish(transfer);
    } catch (IOException e) {
      throw cannotSave(transfer.item(), e);
    }
  }

  /** Copies a range, continuing from where an earlier try broke off. */
  private void copy(Range range, FileChannel file, AtomicLong done) {
    StoredObject object = range.transfer().item().object();
    byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, range.length())];
    long copied = done.get();
    try (InputStream input =
        stores
            .of(object.location())
            .read(object, range.offset() + copied, range.length() - copied)) {
      while (copied < range.length()) {
        int count =
            input.readNBytes(buffer, 0, (int) Math.min(buffer.length, range.length() - copied));
        if (count == 0) {
          throw new EOFException("it ended early");
        }
        write(
            range.transfer().item(),
            file,
            ByteBuffer.wrap(buffer, 0, count),
            range.offset() + copied);
        copied = done.addAndGet(count);
        advance(0, count);
      }
    } catch (IOException e) {

      throw StorageException.unreachable("Cannot read " + object + ": " + IoErrors.describe(e), e);
    }
  }

  /** A full disk is not an outage of the store, so this failure is not retried. */
  private static void write(Item item, FileChannel file, ByteBuffer bytes, long position) {
    try {
      while (bytes.hasRemaining()) {
        file.write(bytes, position + bytes.position());
      }
    } catch (IOException e) {
      throw cannotSave(item, e);
    }
  }

  private void verify(StoredObject object, FileChannel file) throws IOException {
    // An interrupted run may have left a longer draft.
    file.truncate(object.size());
    if (!retry.call(
        () ->
            stores
                .of(object.location())
                .matches(object, new FileContent(file, 0, object.size())))) {
      throw StorageException.refused(
          "What was downloaded of "
              + object
              + " does not match its checksum. Try again; if that fails too, the stored object is damaged.",
          null);
    }
  }

  private void publish(Transfer transfer) throws IOException {
    Optional<Instant> modified = transfer.item().modifiedAt();
    if (modified.isPresent()) {
      Files.setLastModifiedTime(transfer.draft(), FileTime.from(modified.get()));
    }
    if (!transfer.item().inPlace()) {
      Files.move(transfer.draft(), transfer.target(), StandardCopyOption.ATOMIC_MOVE);
    }
    advance(1, 0);
  }

  private static void discard(Transfer transfer, RuntimeException failure) {
    try {
      if (!transfer.item().inPlace()) {
        Files.deleteIfExists(transfer.draft());
      }
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
  }

  private void advance(long files, long bytes) {
    onProgress.accept(
        new TransferProgress(
            filesDone.addAndGet(files), items.size(), bytesDone.addAndGet(bytes), totalBytes));
  }

  private static StorageException cannotSave(Item item, IOException cause) {
    return StorageException.refused(
        "Cannot save " + item.object() + ": " + IoErrors.describe(cause), cause);
  }
}
