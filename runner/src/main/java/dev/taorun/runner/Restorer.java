package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.Placed;
import dev.taorun.internal.results.Recovery;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.results.StoredLists;
import dev.taorun.internal.results.TreeWriter;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Fingerprints;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.Location;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives a rank what the outputs held at one moment, in an earlier job or an earlier attempt. */
final class Restorer {
  /** The entries of more files than this would not fit in the runner's heap. */
  private static final int MAX_FILES = 200_000;

  private static final int FILES_AT_ONCE = 20_000;

  private final RankContext context;
  private final OutputRules rules;

  Restorer(RankContext context) {
    this.context = context;
    this.rules = context.outputRules();
  }

  /**
   * Restores the outputs of the jobs that this job resumes, if there are any. A pod that replaces a
   * lost one skips this, because {@link #restoreOwnJob} will give it the job's newer state.
   */
  void restoreEarlierJobs() {
    if (!context.plan().resumeFrom().isEmpty() && !context.patiently().call(this::hasRunBefore)) {
      new AbandonedUploads(context).discardOfEarlierJobs();
      restore(Optional.empty());
    }
  }

  private boolean hasRunBefore() {
    return hasListed()
        && !new StoredJob(context.stores(), context.results().orElseThrow())
            .lostAttempts()
            .isEmpty();
  }

  private boolean hasListed() {
    return new StoredLists(context.stores(), context.results().orElseThrow())
        .ofRank(context.rank())
        .findAny()
        .isPresent();
  }

  /**
   * On a pod that replaces a lost one, downloads what {@link #restoreOwnJob} will probably need. A
   * failure only leaves the work to that method.
   */
  void prefetch() {
    try {
      // After another restore, the disk might not have room for both.
      if (context.hasOutputs() && !context.control().hasRestored() && hasListed()) {
        Recovery soFar = recover(context.results().orElseThrow(), Retry.NEVER);
        List<Placed> files = filesIn(treeOver(Optional.of(soFar), Retry.NEVER));
        announce(files);
        inParts(files, part -> new Prefetch(context).download(movable(part)));
      }
    } catch (TaorunException e) {
      System.err.println(Failures.describe(e));
    }
  }

  /**
   * Restores the job's own outputs for a later attempt. It first deletes whatever else the earlier
   * attempt left on this disk, so that all ranks start from the same state.
   */
  void restoreOwnJob() {

    new AbandonedUploads(context).discardOwn();
    restore(context.results());
  }

  private void restore(Optional<ResultsLayout> own) {
    if (!context.hasOutputs()) {
      return;
    }
    Retry retry = context.patiently();
    Optional<Recovery> ownJob = own.map(layout -> recover(layout, retry));
    Map<String, Placed> tree = treeOver(ownJob, retry);
    if (own.isPresent()) {
      new Leftovers(context, tree).delete();
    }
    List<Placed> files = filesIn(tree);
    announce(files);
    try {
      new Prefetch(context).moveIntoPlace(movable(files));
      inParts(files, part -> write(part, retry));
      write(tree.values().stream().filter(placed -> placed.object().isEmpty()).toList(), retry);
      context
          .control()
          .restored(account(tree, ownJob.map(Recovery::ownRest).orElseGet(TreeMap::new)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    context.say(
        files.isEmpty()
            ? "no outputs had been stored whole, so there is nothing to restore"
            : "outputs are restored: " + totalOf(files));
  }

  private static List<Placed> filesIn(Map<String, Placed> tree) {
    return tree.values().stream().filter(placed -> placed.object().isPresent()).toList();
  }

  private void announce(List<Placed> files) {
    if (!files.isEmpty()) {
      context.say(Activity.RESTORING.opening() + totalOf(files));
    }
  }

  private static TransferProgress totalOf(List<Placed> files) {
    long bytes = files.stream().mapToLong(file -> file.object().orElseThrow().size()).sum();
    return new TransferProgress(files.size(), files.size(), bytes, bytes);
  }

  private static void inParts(List<Placed> files, Consumer<List<Placed>> action) {
    for (int from = 0; from < files.size(); from += FILES_AT_ONCE) {
      action.accept(files.subList(from, Math.min(files.size(), from + FILES_AT_ONCE)));
    }
  }

  /** The files at their places, except for mount points, which a rename cannot replace. */
  private Stream<Placed> movable(List<Placed> files) {
    return files.stream().map(this::atItsPlace).filter(file -> !isMounted(file.path()));
  }

  private Placed atItsPlace(Placed placed) {
    return placed.at(placeOf(placed.path()).orElseThrow());
  }

  private void write(List<Placed> part, Retry retry) {
    TreeWriter writer =
        TreeWriter.of(
            new SafeFolder(context.scratch()),
            part.stream().map(this::atItsPlace).toList(),
            context::say);
    new Downloader(context.stores(), retry, writer.downloads(this::isMounted), progress -> {})
        .inMemoryOf(RankContext.memoryBytes())
        .run();
    writer.finish();
  }

  /**
   * Merges the files of this job and of the jobs that it resumes. A later job's file wins. A job
   * whose lists already cover the jobs before it hides them, because it may have deleted some of
   * their files.
   */
  private Map<String, Placed> treeOver(Optional<Recovery> ownJob, Retry retry) {
    Map<String, Placed> tree = new TreeMap<>();
    Set<Location> accounted = new HashSet<>();
    ownJob.ifPresent(recovery -> layUnder(tree, accounted, recovery));
    List<Location> earlier = new ArrayList<>(context.plan().resumeFrom());
    Collections.reverse(earlier);
    for (Location folder : earlier) {
      if (!accounted.contains(folder)) {
        layUnder(tree, accounted, recover(new ResultsLayout(folder), retry));
      }
    }
    tree.keySet().removeIf(path -> placeOf(path).isEmpty());
    // A link is checked against its path within the outputs. A check against the scratch folder
    // would let it point to the other things in there, such as the control files.
    tree.values()
        .removeIf(
            placed ->
                placed.entry().body() instanceof Entry.Link link
                    && !SafeFolder.staysInside(placed.path(), link.target()));
    return tree;
  }

  private void layUnder(Map<String, Placed> tree, Set<Location> accounted, Recovery recovery) {
    recovery.tree().forEach(tree::putIfAbsent);
    accounted.addAll(recovery.resumedFrom());
    if (!recovery.missing().isEmpty()) {
      context.say(
          "%d files cannot be restored, since they were deleted from the store. One is %s"
              .formatted(recovery.missing().size(), recovery.missing().get(0)));
    }
  }

  private Recovery recover(ResultsLayout layout, Retry retry) {
    StoredJob job = new StoredJob(context.stores(), layout);
    return retry.call(() -> Recovery.of(job, context.rank(), rules.restore(), MAX_FILES));
  }

  /**
   * Decides which rank stores each restored file from now on. That is the rank that wrote it, or
   * rank 0 if the job no longer has that rank.
   */
  private Restored account(Map<String, Placed> tree, Map<String, Entry> ownRest)
      throws IOException {
    SortedMap<String, Entry> own = new TreeMap<>(ownRest);
    own.keySet().removeIf(path -> placeOf(path).isEmpty());
    SortedMap<String, Entry> foreign = new TreeMap<>();
    Shelf shelf = new Shelf(context, context.results().orElseThrow());
    for (Placed placed : tree.values()) {
      Path onDisk = context.pathOf(placeOf(placed.path()).orElseThrow());
      Optional<Stamp> stamp = Stamp.of(onDisk);
      if (stamp.isPresent()) {
        Entry entry = placed.entry().restored(placed.path(), stamp.get().digest());
        if (placed.object().isPresent()) {
          entry = entry.with(asFound(placed, onDisk, stamp.get(), shelf.keyOf(placed.path())));
        }
        int keeper = placed.rank() < rules.ranks() ? placed.rank() : 0;
        (keeper == context.rank() ? own : foreign).put(placed.path(), entry);
      }
    }
    return new Restored(new Inventory(own, List.of()), new Inventory(foreign, List.of()));
  }

  /**
   * Describes a restored file. Unless the rank's own key holds exactly this content, the entry
   * records where the file came from, so that a restore can find it until it is uploaded again.
   */
  private static Entry.File asFound(Placed placed, Path onDisk, Stamp stamp, Location key)
      throws IOException {
    Entry.File listed = placed.entry().file().orElseThrow();
    StoredObject object = placed.object().orElseThrow();
    boolean atHome = object.location().equals(key) && object.size() == stamp.size();
    return new Entry.File(
        stamp.size(),
        listed.executable(),
        listed.version().isEmpty() ? FileUploader.newVersion() : listed.version(),
        Fingerprints.of(onDisk, stamp.size()),
        listed.growth(),
        atHome ? Optional.empty() : Optional.of(object.location()));
  }

  /** Where a path belongs in the scratch folder, if it is within one of this job's outputs. */
  private Optional<String> placeOf(String path) {
    return context.plan().outputs().stream()
        .filter(output -> OutputPaths.isWithin(path, output.output().name()))
        .filter(output -> SafeFolder.isSafe(path))
        .findFirst()
        .map(output -> output.place() + path.substring(output.output().name().length()));
  }

  private boolean isMounted(String place) {
    return context.plan().inputs().stream()
        .anyMatch(input -> input.mounted() && input.place().equals(place));
  }
}
