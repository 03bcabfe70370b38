package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.results.Recovery;
import dev.taorun.internal.transfer.Fingerprints;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Stores one changed file of a pass, if {@link UploadPolicy} allows it. Many threads may use it at
 * once, because it only reads the ledger.
 *
 * @param holds whether objects are copied before they are replaced
 * @param requireRight throws once this attempt may write no more
 */
record FileUploader(
    RankContext context,
    Ledger ledger,
    Shelf shelf,
    UploadPolicy.Phase phase,
    Writers.Knowledge writers,
    boolean holds,
    Handover handover,
    Runnable requireRight) {
  /** A smaller file is uploaded sooner than its origin is compared. */
  private static final long WORTH_COPYING_BYTES = 1 << 20;

  /** The result of trying to upload one file. */
  sealed interface Outcome {}

  /** The file is stored under its own key. */
  record Stored(Entry entry) implements Outcome {}

  /**
   * The file may be half-written, so it was left for a later pass or stored as {@code .partial}.
   */
  record Doubted() implements Outcome {}

  /**
   * The file changed during the upload, or the upload gave way to the last pass, so nothing was
   * stored.
   */
  record Changed() implements Outcome {}

  record Vanished() implements Outcome {}

  record Failed(String why) implements Outcome {}

  /**
   * Stores the file under its own key or as {@code .partial}, or leaves it for a later pass.
   *
   * @param counted the file's attributes from before the census. If the file has changed since, a
   *     writer may have opened it without the census showing that
   */
  Outcome upload(String path, Snapshot file, Stamp counted) throws IOException {
    UploadPolicy.Change change = describe(path, file, counted);
    Location key = shelf.keyOf(path);
    UploadPolicy.Action action = UploadPolicy.decide(change, phase);
    if (action == UploadPolicy.Action.WAIT) {
      return new Doubted();
    }
    requireRight.run();
    if (action == UploadPolicy.Action.STORE_AS_PARTIAL) {
      Location aside =
          new Location(key.scheme(), key.authority(), key.path() + Recovery.PARTIAL_SUFFIX);
      if (!write(path, aside, file)) {
        return new Changed();
      }
      context.say(Activity.SETTING_ASIDE.opening(path) + aside);
      return new Doubted();
    }
    Optional<Entry> replaced = ledger.own(path).filter(entry -> entry.file().isPresent());
    boolean grew = change.appended() && !change.isCheckpoint();
    Optional<String> continued =
        replaced
            .filter(entry -> grew && entry.state() == Entry.State.PRESENT)
            .flatMap(Entry::file)
            .filter(before -> before.origin().isEmpty())
            .map(Entry.File::version);
    if (holds && continued.isEmpty()) {
      replaced.ifPresent(shelf::hold);
    }
    if (!copyFromOrigin(replaced, key, file) && !write(path, key, file)) {
      return new Changed();
    }
    Entry.File stored =
        new Entry.File(
            file.size(),
            file.stamp().executable(),
            continued.orElseGet(FileUploader::newVersion),
            file.fingerprint(),
            growthOf(change, grew),
            Optional.empty());
    // A restored file that is only copied to this job's own key keeps its times and its age,
    // because the command has not written it again.
    return new Stored(
        replaced
            .filter(entry -> entry.stamp() == file.stamp().digest() && entry.age() > 0)
            .map(entry -> entry.with(stored))
            .orElseGet(() -> ledger.entryOf(path, stored, file.stamp())));
  }

  static String newVersion() {
    return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  private static Entry.Growth growthOf(UploadPolicy.Change change, boolean grew) {
    if (change.writer().leftItOpen() && change.completeness() != Completeness.WHOLE) {
      return Entry.Growth.OPEN;
    }
    return grew ? Entry.Growth.APPENDED : Entry.Growth.NONE;
  }

  private UploadPolicy.Change describe(String path, Snapshot file, Stamp counted)
      throws IOException {
    Optional<Entry> entry = ledger.copyOf(path);
    Optional<Entry.File> copy = entry.flatMap(Entry::file);
    long storedSize = copy.map(Entry.File::size).orElse(-1L);
    boolean appended =
        copy.isPresent()
            && file.size() > storedSize
            && (storedSize > 0 || OutputPaths.isLog(path))
            && file.fingerprintAt(storedSize) == copy.get().fingerprint();
    UploadPolicy.Writer writer = writers.writerOf(path, file.stamp());
    Duration age =
        Duration.between(
            file.stamp().modifiedAt(), context.control().endedAt().orElseGet(Instant::now));
    return new UploadPolicy.Change(
        path,
        file.size(),
        age.isNegative() ? Duration.ZERO : age,
        file.size() == storedSize ? Completeness.ofOverwritten(file) : Completeness.of(file),
        writer == UploadPolicy.Writer.CLOSED && !file.stamp().equals(counted)
            ? UploadPolicy.Writer.UNKNOWN
            : writer,
        copy.map(
            found ->
                new UploadPolicy.Copy(
                    found.size(),
                    found.growth() != Entry.Growth.OPEN,
                    entry.orElseThrow().age() > 0)),
        appended);
  }

  /**
   * Has the store copy a restored file that the command has not touched, and returns whether it
   * did. The origin is compared once more, since its job's results may have been replaced or
   * deleted.
   */
  private boolean copyFromOrigin(Optional<Entry> restored, Location key, Snapshot file) {
    Optional<Location> origin =
        restored
            .filter(
                entry ->
                    entry.stamp() == file.stamp().digest() && file.size() >= WORTH_COPYING_BYTES)
            .flatMap(Entry::file)
            .flatMap(Entry.File::origin)
            .filter(found -> found.scheme().equals(key.scheme()) && !found.equals(key));
    try {
      StorageBackend.Store store = context.stores().of(key);
      Optional<StoredObject> same =
          origin
              .flatMap(store::stat)
              .filter(
                  object ->
                      object.size() == file.size()
                          && Fingerprints.of(Content.of(store, object)) == file.fingerprint());
      same.ifPresent(
          object -> {
            requireRight.run();
            store.copy(object, key);
          });
      return same.isPresent();
    } catch (StorageException | UncheckedIOException e) {
      // An upload needs neither the right to copy nor the origin.
      return false;
    }
  }

  private boolean write(String path, Location location, Snapshot file) throws IOException {
    Runnable check =
        () -> {
          requireRight.run();
          if (handover.cutsOff(path, file.size())) {
            throw new UncheckedIOException(new IOException("it gave way to a checkpoint"));
          }
        };
    try {
      context.stores().of(location).write(location, file.checkedBy(check));
      return true;
    } catch (StorageException | UncheckedIOException e) {
      if (file.hasChanged() || handover.cutsOff(path, file.size())) {
        return false;
      }
      throw e;
    }
  }
}
