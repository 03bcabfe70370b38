package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.spi.Lanes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Uploads the changed files of one pass in parallel. A file that fails does not affect the others,
 * but an unreachable store ends the pass.
 */
final class UploadBatch implements AutoCloseable {

  private static final int MAX_PINNED = 256;

  /**
   * How often the last pass tries a file that some process still changes after the command has
   * ended.
   */
  private static final int LAST_TRIES = 5;

  private final OutputScan scan;
  private final Retry retry;

  /**
   * The files of saves are opened when the pass begins, because the job may delete an old one
   * before its turn comes.
   */
  private final Map<String, Snapshot> pinned = new ConcurrentHashMap<>();

  private volatile @Nullable TaorunException outage;

  UploadBatch(ChangedFiles changed, Retry retry) {
    this.scan = changed.scan();
    this.retry = retry;
    changed.paths().stream()
        .filter(changed.ofSaves()::contains)
        .limit(MAX_PINNED)
        .forEach(this::pin);
  }

  private void pin(String path) {
    try {
      pinned.put(path, Snapshot.open(fileAt(path).path()));
    } catch (IOException e) {
      // The file's upload will meet the same failure, and report it.
      return;
    }
  }

  /**
   * Uploads the files, and returns the outcome for each path. A file that gives way to the last
   * pass counts as changed, and is not looked at. So do all that remain once the store is
   * unreachable.
   */
  Map<String, FileUploader.Outcome> upload(List<String> paths, FileUploader uploader) {
    Map<String, FileUploader.Outcome> byPath = new ConcurrentHashMap<>();

    new Lanes()
        .forEach(
            paths.stream().filter(path -> isDue(path, uploader)),
            path -> fileAt(path).stamp().size(),
            path -> byPath.put(path, outcomeOf(path, uploader)));
    paths.forEach(path -> byPath.putIfAbsent(path, new FileUploader.Changed()));
    return byPath;
  }

  private boolean isDue(String path, FileUploader uploader) {
    return outage == null && !uploader.handover().defers(path);
  }

  /** The failure that ended the pass, if one did. */
  Optional<TaorunException> outage() {
    return Optional.ofNullable(outage);
  }

  private FileUploader.Outcome outcomeOf(String path, FileUploader uploader) {
    int tries = uploader.phase() == UploadPolicy.Phase.RUNNING ? 2 : LAST_TRIES;
    try {
      while (tries-- > 0 && isDue(path, uploader)) {
        FileUploader.Outcome outcome = retry.call(() -> tryOnce(path, uploader));
        if (!(outcome instanceof FileUploader.Changed)) {
          return outcome;
        }
      }
      return new FileUploader.Changed();
    } catch (TaorunException e) {
      if (!(e instanceof StorageException storage) || storage.isUnreachable()) {
        outage = e;
      }
      return new FileUploader.Failed(Failures.describe(e));
    } catch (UncheckedIOException e) {
      return new FileUploader.Failed(Failures.describe(e));
    }
  }

  private FileUploader.Outcome tryOnce(String path, FileUploader uploader) {
    OutputScan.OutputFile scanned = fileAt(path);
    Snapshot early = pinned.remove(path);
    try (Snapshot file = early == null ? Snapshot.open(scanned.path()) : early) {
      return file.hasChanged()
          ? new FileUploader.Changed()
          : uploader.upload(path, file, scanned.stamp());
    } catch (NoSuchFileException e) {
      return new FileUploader.Vanished();
    } catch (IOException e) {
      // A file that has become a folder or a link has vanished too.
      return Files.isDirectory(scanned.path()) || Files.isSymbolicLink(scanned.path())
          ? new FileUploader.Vanished()
          : new FileUploader.Failed(Failures.reasonOf(e));
    }
  }

  private OutputScan.OutputFile fileAt(String path) {
    return requireNonNull(scan.files().get(path));
  }

  @Override
  public void close() {
    for (Snapshot file : pinned.values()) {
      try {
        file.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
