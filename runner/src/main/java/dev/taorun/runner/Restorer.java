package dev.taorun.runner;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Gives a rank the outputs that rank 0 has stored, in earlier jobs or attempts, links included. */
final class Restorer {
  private final RankContext context;
  private final SafeFolder scratch;
  private final Set<OutputScan.OutputFile> alreadyStored = ConcurrentHashMap.newKeySet();
  private final Map<String, String> links = new ConcurrentHashMap<>();

  Restorer(RankContext context) {
    this.context = context;
    this.scratch = new SafeFolder(context.scratch());
  }

  /** For a job that resumes others. */
  void restoreEarlierJobs() {
    if (!context.plan().resumeFrom().isEmpty()) {
      restore(Optional.empty());
    }
  }

  /**
   * For a later attempt. What the earlier one left here goes first, so that all ranks see the same.
   */
  void restoreOwnJob() {
    context.control().firstAwaitedAt().ifPresent(this::deleteWrittenAfter);
    restore(context.results());
  }

  /** Whether it is an unchanged copy of a file that this rank need not upload. */
  boolean isAlreadyStored(OutputScan.OutputFile file) {
    return alreadyStored.contains(file);
  }

  /** Whether this link, named as in a download of rank 0, was restored. */
  boolean hasRestoredLink(String name, String target) {
    return target.equals(links.get(name));
  }

  private void restore(Optional<ResultsLayout> own) {
    Retry retry = context.patiently();
    Map<String, StoredObject> files = new TreeMap<>();
    Set<StoredObject> ofThisJob = new HashSet<>();
    links.clear();
    context.plan().resumeFrom().forEach(folder -> overlay(new ResultsLayout(folder), files, retry));
    own.ifPresent(results -> ofThisJob.addAll(overlay(results, files, retry)));
    List<Downloader.Item> items = new ArrayList<>();
    files.forEach(
        (name, object) ->
            placeOf(name)
                .ifPresent(
                    place ->
                        items.add(new Downloader.Item(object, scratch, place, isMounted(place)))));
    if (!items.isEmpty()) {
      context.control().say("restoring the outputs: " + InputStager.summary(items));
      new Downloader(context.stores(), retry, items, progress -> {}).inLittleMemory().run();
    }
    try {
      for (Downloader.Item item : items) {
        Path file = context.pathOf(item.name());
        // Rank 0 stores an earlier job's files again, so that this job's folder is whole.
        if (context.rank() > 0 || ofThisJob.contains(item.object())) {
          Stamp.of(file)
              .ifPresent(stamp -> alreadyStored.add(new OutputScan.OutputFile(file, stamp)));
        }
      }
      for (Map.Entry<String, String> link : links.entrySet()) {
        Optional<String> place = placeOf(link.getKey());
        if (place.isPresent() && SafeFolder.staysInside(link.getKey(), link.getValue())) {
          scratch.link(place.get(), link.getValue());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    context.control().say("outputs are restored: " + InputStager.summary(items));
  }

  /** Lays one job's files and links over those found so far, and returns its files. */
  private Collection<StoredObject> overlay(
      ResultsLayout results, Map<String, StoredObject> files, Retry retry) {
    StoredJob job = new StoredJob(context.stores(), results);
    SortedMap<String, StoredObject> stored = retry.call(job::files);
    stored.keySet().removeIf(name -> name.endsWith(OutputUploader.PARTIAL_SUFFIX));
    links.keySet().removeAll(stored.keySet());
    links.putAll(retry.call(job::links));
    files.putAll(stored);
    files.keySet().removeAll(links.keySet());
    return stored.values();
  }

  /** Where a stored name belongs, if it is within one of this job's outputs. */
  private Optional<String> placeOf(String name) {
    return context.plan().outputs().stream()
        .filter(
            output ->
                output.folder()
                    ? name.startsWith(output.output().name() + "/")
                    : name.equals(output.output().name()))
        .filter(output -> SafeFolder.isSafe(name))
        .findFirst()
        .map(output -> output.place() + name.substring(output.output().name().length()));
  }

  private boolean isMounted(String place) {
    return context.plan().inputs().stream()
        .anyMatch(input -> input.mounted() && input.place().equals(place));
  }

  private void deleteWrittenAfter(Instant start) {
    List<Path> inputs =
        context.plan().inputs().stream().map(input -> context.pathOf(input.place())).toList();
    try {
      for (RunnerPlan.Upload output : context.plan().outputs()) {
        Path root = context.pathOf(output.place());
        for (OutputScan.OutputFile file : OutputScan.of(root, root).files().values()) {
          if (file.stamp().modifiedAt().isAfter(start)
              && inputs.stream().noneMatch(file.path()::startsWith)) {
            Files.deleteIfExists(file.path());
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
