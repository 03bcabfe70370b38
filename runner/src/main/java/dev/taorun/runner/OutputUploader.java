package dev.taorun.runner;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.Removal;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Sighting;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.model.TransferProgress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Uploads what has changed in a rank's outputs, and then stores a list of what the rank holds. One
 * such round is a pass. In a job with one node, a pass that finds no change makes no request to the
 * store.
 */
final class OutputUploader {

  private final RankContext context;
  private final Watchers watchers;
  private final Shelf shelf;
  private final ListUploader lists;
  private final Runnable requireRight;
  private Optional<Ledger> ledger = Optional.empty();

  /**
   * The objects that follow the job's disk, the store's clock and the runner's SIGTERM between two
   * passes.
   */
  record Watchers(
      StoreClock clock,
      Writers writers,
      PendingFiles pending,
      Supplier<List<Removal>> removals,
      BooleanSupplier terminated) {}

  /**
   * What a pass found.
   *
   * @param leftOut the paths that could not be stored, each with the reason
   */
  record Report(OutputScan scan, Inventory stored, SortedMap<String, String> leftOut) {}

  /**
   * Makes an uploader for one rank in one attempt.
   *
   * @param restarted whether an earlier runner of this attempt may have stored lists
   * @param requireRight throws if this attempt may not write now
   */
  OutputUploader(
      RankContext context,
      ResultsLayout layout,
      Watchers watchers,
      boolean restarted,
      Runnable requireRight) {
    this.context = context;
    this.watchers = watchers;
    this.shelf = new Shelf(context, layout);
    Timeline.Run run =
        new Timeline.Run(
            context.rank(),
            layout.attempt(),
            watchers.clock().now(),
            context.outputRules(),
            shelf.outputs(),
            context.plan().resumeFrom());
    this.lists = new ListUploader(context, layout, run, restarted, requireRight);
    this.requireRight = requireRight;
  }

  /** Stores the list of what the rank started with, unless an earlier call did. */
  Ledger begin(Retry retry) {
    if (ledger.isEmpty()) {
      Restored restored = context.control().restored();
      Inventory own = retry.call(() -> lists.begin(restored.own()));
      boolean hasPeers = context.outputRules().ranks() > 1;
      ledger =
          Optional.of(
              new Ledger(context.rank(), hasPeers, watchers.clock(), own, restored.foreign()));
    }
    return ledger.get();
  }

  /**
   * Makes one pass.
   *
   * @param time the moment that the pass stands for, which has just gone by, or {@link
   *     Timeline#END} for the last pass
   */
  Report upload(UploadPolicy.Phase phase, long time, Retry retry) {
    return new Pass(begin(retry), phase, time, retry).run(changed -> true);
  }

  /**
   * Makes a pass between two regular ones, because a save looks finished. The command may only be
   * pausing between two of its files, and a restore must not give that half. So unless the save is
   * known to be whole, the next regular pass lists it.
   */
  void uploadEarly(long time) {
    new Pass(begin(Retry.NEVER), UploadPolicy.Phase.RUNNING, time, Retry.NEVER)
        .run(ChangedFiles::isWholeSave);
  }

  /**
   * Scans the outputs for checkpoint files that have changed since they were stored or restored.
   */
  Map<String, Stamp> unstoredCheckpoints() {
    return ledger.stream()
        .flatMap(
            known ->
                OutputScan.of(context).files().entrySet().stream()
                    .filter(file -> !known.isUnchanged(file.getKey(), file.getValue().stamp())))
        .filter(file -> OutputPaths.isCheckpoint(file.getKey()))
        .collect(toMap(Map.Entry::getKey, file -> file.getValue().stamp()));
  }

  private final class Pass {
    private final Ledger ledger;
    private final UploadPolicy.Phase phase;
    private final long time;
    private final Retry retry;
    private final long scannedAt = watchers.clock().now();
    private final List<Removal> removals = watchers.removals().get();
    private final OutputScan scan = OutputScan.of(context);
    private final SortedMap<String, String> leftOut = new TreeMap<>(scan.unreadable());
    private final List<Sighting.Mark> pending = new ArrayList<>();
    private final Set<String> unstored = new HashSet<>();

    Pass(Ledger ledger, UploadPolicy.Phase phase, long time, Retry retry) {
      this.ledger = ledger;
      this.phase = phase;
      this.time = time;
      this.retry = retry;
    }

    Report run(Predicate<ChangedFiles> mayList) {
      // The newest files go first, because the latest checkpoint matters most if time runs out.
      List<String> newestFirst =
          scan.files().keySet().stream()
              .filter(this::needsUpload)
              .sorted(comparing((String path) -> stampOf(path).changedAt()).reversed())
              .toList();
      List<String> changed =
          Stream.concat(
                  newestFirst.stream().filter(OutputPaths::isCheckpoint),
                  newestFirst.stream().filter(path -> !OutputPaths.isCheckpoint(path)))
              .toList();
      awaitStumps();
      ChangedFiles files = new ChangedFiles(changed, scan, ledger);
      boolean listed = mayList.test(files);
      Optional<TaorunException> outage;
      try (UploadBatch batch = new UploadBatch(files, retry)) {
        vacateKeys();
        if (!changed.isEmpty()) {
          uploadAll(files, batch, listed);
        }
        outage = batch.outage();
      }
      if (outage.isPresent()) {
        throw outage.get();
      }
      if (listed) {
        list(time, watchers.pending().after(pending, unstored::contains));
      }
      if (phase != UploadPolicy.Phase.RUNNING) {
        sumUp();
      }
      return new Report(scan, ledger.inventory(), leftOut);
    }

    /**
     * Besides changed files, two kinds need an upload. One is a restored file that is not under its
     * own key yet. The other is a file that was open when it was stored. A stump is stored again
     * once it is closed, so that a restore can use it. Any other such file is stored again in the
     * last pass, because a write through a memory map need not change a file's times.
     */
    private boolean needsUpload(String path) {
      return !ledger.isUnchanged(path, stampOf(path))
          || ledger
              .own(path)
              .filter(entry -> entry.state() == Entry.State.PRESENT)
              .filter(
                  entry ->
                      entry.file().flatMap(Entry.File::origin).isPresent() || isDueAgain(entry))
              .isPresent();
    }

    private boolean isDueAgain(Entry entry) {
      return entry.age() == 0
          && entry.wasOpen()
          && (phase != UploadPolicy.Phase.RUNNING
              || (entry.isStump() && !watchers.writers().wasLastSeenOpen(stampOf(entry.path()))));
    }

    /** A stump whose writer has stalled is not uploaded again, but its save is still under way. */
    private void awaitStumps() {
      scan.files().keySet().stream()
          .filter(path -> isStump(path) && !needsUpload(path))
          .forEach(this::await);
    }

    private boolean isStump(String path) {
      return ledger.own(path).filter(Entry::isStump).isPresent();
    }

    private void await(String path) {
      unstored.add(path);
      pending.add(new Sighting.Mark(path, watchers.clock().of(stampOf(path).changedAt())));
    }

    private void vacateKeys() {
      for (Entry displaced : ledger.displacedBy(scan)) {
        retry.run(requireRight);
        retry.run(() -> shelf.vacate(displaced));
        ledger.forget(displaced.path());
      }
    }

    private void uploadAll(ChangedFiles files, UploadBatch batch, boolean listed) {
      List<String> changed = files.paths();
      // A single rank needs copies of the old objects only for a save of several files. If the
      // ledger has unlisted changes, an early or a failed pass may have stored the first files of
      // such a save.
      boolean holds =
          !listed
              || context.outputRules().together()
              || lists.isUnsettled()
              || ledger.hasChanged()
              || (OutputPaths.isCheckpoint(changed.get(0))
                  && changed.stream().skip(1).anyMatch(path -> !OutputPaths.isLog(path)));
      FileUploader uploader =
          new FileUploader(
              context,
              ledger,
              shelf,
              phase,
              watchers.writers().look(),
              holds,
              new Handover(context, phase, files, watchers.terminated()),
              requireRight);
      Set<String> later = time == Timeline.END ? files.apartFromSaves() : Set.of();
      batch
          .upload(changed.stream().filter(not(later::contains)).toList(), uploader)
          .forEach(this::note);
      if (!later.isEmpty() && batch.outage().isEmpty()) {
        list(watchers.clock().now(), pending);
        batch
            .upload(changed.stream().filter(later::contains).toList(), uploader)
            .forEach(this::note);
      }
    }

    private void note(String path, FileUploader.Outcome outcome) {
      if (outcome instanceof FileUploader.Stored stored) {
        noteStored(stored.entry());
        return;
      }
      if (outcome instanceof FileUploader.Failed failed) {
        leftOut.put(path, failed.why());
      } else if (outcome instanceof FileUploader.Changed && phase != UploadPolicy.Phase.RUNNING) {
        leftOut.put(path, "some process keeps changing it");
      }
      // A file that has vanished from a save's folder leaves that save incomplete. A restored file
      // that has not changed is not pending, because the store still has it where the restore
      // found it.
      if (outcome instanceof FileUploader.Vanished
          ? OutputPaths.saveFolderOf(path).isPresent()
          : !ledger.isUnchanged(path, stampOf(path)) || isStump(path)) {
        await(path);
      }
    }

    private void noteStored(Entry entry) {
      String path = entry.path();
      ledger.put(entry);
      if (entry.isStump()) {
        unstored.add(path);
      } else if (entry.age() == 0) {
        context.control().noteProgress();
      }
      boolean isLog = OutputPaths.isLog(path) || (entry.isGrowing() && !entry.wasOpen());
      if (!isLog && (entry.wasOpen() || entry.changedAt() > time)) {
        pending.add(new Sighting.Mark(path, entry.changedAt()));
      }
    }

    private void list(long until, List<Sighting.Mark> awaited) {
      ledger.update(scan, scannedAt, removals, unstored);
      lists.publish(
          ledger,
          until,
          awaited,
          until == Timeline.END && phase == UploadPolicy.Phase.SUCCEEDED,
          retry);
    }

    private void sumUp() {
      scan.warnings().forEach(context::say);
      context.plan().outputs().stream()
          .filter(unused -> context.rank() == 0)
          .filter(
              output ->
                  scan.files().keySet().stream()
                      .noneMatch(path -> OutputPaths.isWithin(path, output.output().name())))
          .forEach(
              output -> context.say("the command wrote nothing to the output " + output.path()));
      List<Map.Entry<String, OutputScan.OutputFile>> stored =
          scan.files().entrySet().stream()
              .filter(file -> !unstored.contains(file.getKey()))
              .toList();
      long bytes = stored.stream().mapToLong(file -> file.getValue().stamp().size()).sum();
      context.say(
          (leftOut.isEmpty() && unstored.isEmpty()
                  ? "outputs are stored: "
                  : "the other outputs are stored: ")
              + new TransferProgress(stored.size(), stored.size(), bytes, bytes));
    }

    private Stamp stampOf(String path) {
      return requireNonNull(scan.files().get(path)).stamp();
    }
  }
}
