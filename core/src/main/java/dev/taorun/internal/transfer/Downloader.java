package dev.taorun.internal.transfer;

import dev.taorun.StorageException;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Lanes;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RunningCheck;
import dev.taorun.spi.StoredObject;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Downloads objects in parallel, and large ones in several ranges. A file gets its final name only
 * once its size and checksum are right. It also gets its item's modification time, by which a later
 * run recognizes it and skips it.
 */
public final class Downloader {
  private static final int PARALLEL_LOOKUPS = 16;
  private static final long RANGE_BYTES = 32 << 20;

  /** A check that needs longer ranges would cost more in parallelism than it saves in reading. */
  private static final long LONGEST_RANGE_BYTES = 128 << 20;

  private static final int BUFFER_BYTES = 128 << 10;

  private final Stores stores;
  private final Retry retry;
  private final Consumer<TransferProgress> onProgress;
  private final AtomicLong filesDone = new AtomicLong();
  private final AtomicLong bytesDone = new AtomicLong();
  private final List<Item> items;
  private final long totalBytes;
  private final Queue<ByteBuffer> spareChunks = new ConcurrentLinkedQueue<>();
  private long flushingFrom = Long.MAX_VALUE;
  private long memoryBytes = Long.MAX_VALUE;
  private Consumer<Arrival> onArrival = arrival -> {};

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

  /**
   * A part of a file that one request fetches.
   *
   * @param check is asked for when the range's turn comes, because that may cost a request
   */
  private record Range(
      Arrival file, long offset, long length, Supplier<Optional<RunningCheck>> check) {}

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
   * Suits the download to a container with this much memory. Large files are flushed to disk as
   * they arrive, because unwritten pages count against the limit. Those that are larger than the
   * memory are not cached at all.
   */
  public Downloader inMemoryOf(long bytes) {
    flushingFrom = RANGE_BYTES / 2;
    memoryBytes = bytes;
    return this;
  }

  /** Tells the listener of each file whose download begins. It is called from many threads. */
  public Downloader telling(Consumer<Arrival> listener) {
    onArrival = listener;
    return this;
  }

  /** Downloads the files, and returns how many were skipped because they were already there. */
  public int run() {
    Clashes.requireDistinctNames(items);
    List<Arrival> files = items.stream().flatMap(item -> plan(item).stream()).toList();
    advance(0, 0);
    try {
      List<Range> ranges =
          Parallel.map(files, PARALLEL_LOOKUPS, this::rangesOf).stream()
              .flatMap(List::stream)
              .toList();
      new Lanes().forEach(ranges.stream(), Range::length, this::fetch);
    } catch (RuntimeException e) {
      files.forEach(file -> abandon(file, e));
      throw e;
    }
    try {
      Clashes.requireDistinctFiles(items);
    } catch (IOException e) {
      throw StorageException.refused("Cannot check the files: " + IoErrors.describe(e), e);
    }
    return items.size() - files.size();
  }

  private Optional<Arrival> plan(Item item) {
    try {
      Path target = item.folder().prepare(item.name());
      if (isCurrent(target, item)) {
        filesDone.incrementAndGet();
        bytesDone.addAndGet(item.object().size());
        return Optional.empty();
      }
      return Optional.of(new Arrival(item, target));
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

  private List<Range> rangesOf(Arrival file) {
    StoredObject object = file.item().object();
    long size = object.size();
    if (size <= RANGE_BYTES) {
      return List.of(new Range(file, 0, size, () -> checkOf(object)));
    }
    Optional<RunningCheck> check =
        checkOf(object).filter(found -> found.alignment() <= LONGEST_RANGE_BYTES);
    long alignment = check.map(RunningCheck::alignment).orElse(1L);
    long length = Math.max(1, RANGE_BYTES / alignment) * alignment;
    return LongStream.iterate(0, offset -> offset < size, offset -> offset + length)
        .mapToObj(offset -> new Range(file, offset, Math.min(length, size - offset), () -> check))
        .toList();
  }

  private Optional<RunningCheck> checkOf(StoredObject object) {
    return retry.call(() -> stores.of(object.location()).runningCheck(object));
  }

  private void fetch(Range range) {
    Arrival arrival = range.file();
    Optional<RunningCheck> check = range.check().get();
    RunningCheck.Range digest =
        check.map(found -> found.rangeAt(range.offset())).orElse((bytes, count) -> {});
    try {
      FileChannel file = arrival.draft().channel();
      if (range.offset() == 0) {
        onArrival.accept(arrival);
      }
      try (RangeWriter writer = writerOf(range, file)) {
        AtomicLong copied = new AtomicLong();
        retry.run(() -> copy(range, writer, digest, copied));
        writer.finish();
      }
      if (!arrival.add(range.offset(), range.length())) {
        return;
      }

      if (check.filter(RunningCheck::confirms).isEmpty()) {
        verify(arrival.item().object(), file);
      }
      arrival.publish();
    } catch (IOException e) {
      throw cannotSave(arrival.item(), e);
    }
    advance(1, 0);
  }

  /** A file that is read while it arrives is best read from the page cache. */
  private RangeWriter writerOf(Range range, FileChannel file) {
    Arrival arrival = range.file();
    CachedWriter cached = new CachedWriter(arrival, file, range.offset(), flushingFrom);
    return arrival.item().object().size() > memoryBytes && !arrival.hasReader()
        ? new DirectWriter(arrival.draft().path(), cached, spareChunks)
        : cached;
  }

  /** Copies a range, continuing from where an earlier try broke off. */
  private void copy(Range range, RangeWriter writer, RunningCheck.Range digest, AtomicLong done) {
    StoredObject object = range.file().item().object();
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
        write(range.file(), writer, buffer, count);
        digest.update(buffer, count);
        copied = done.addAndGet(count);
        advance(0, count);
      }
    } catch (IOException e) {

      throw StorageException.unreachable("Cannot read " + object + ": " + IoErrors.describe(e), e);
    }
  }

  /** A full disk is not an outage of the store, so this failure is not retried. */
  private static void write(Arrival arrival, RangeWriter writer, byte[] bytes, int count) {
    try {
      writer.write(bytes, count);
    } catch (IOException e) {
      throw cannotSave(arrival.item(), e);
    }
  }

  private void verify(StoredObject object, FileChannel file) {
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

  private static void abandon(Arrival file, RuntimeException failure) {
    try {
      file.abandon();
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
