package dev.taorun.runner;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Selection;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.model.Location;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;

/** Puts the workdir and the inputs in place, and makes the output folders. */
final class InputStager {
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);
  private static final int PARALLEL_LISTINGS = 8;

  private final RankContext context;
  private final SafeFolder scratch;
  private final Retry retry;
  private Deadline nextProgress = Deadline.after(PROGRESS_INTERVAL);

  InputStager(RankContext context) {
    this.context = context;
    this.scratch = new SafeFolder(context.scratch());
    this.retry = context.patiently();
  }

  void stage() throws IOException {
    RunnerPlan plan = context.plan();
    if (plan.workdir().isPresent()) {
      unpackWorkdir(plan.workdir().get());
    }
    for (RunnerPlan.Upload output : plan.outputs()) {
      if (output.folder()) {
        scratch.createFolder(output.place());
      } else {
        scratch.prepare(output.place());
      }
    }
    if (plan.inputs().isEmpty()) {
      return;
    }
    // Outer inputs come first, so that an input which is placed inside another one wins.
    List<RunnerPlan.Input> inputs =
        plan.inputs().stream().sorted(comparing(RunnerPlan.Input::place)).toList();
    List<Downloader.Item> items =
        new ArrayList<>(
            fetch(inputs.stream().filter(input -> input.selection().isEmpty()).toList()));
    // Inputs with a selection are fetched second, because the annotation file that selects their
    // files is one of the other inputs.
    items.addAll(fetch(inputs.stream().filter(input -> input.selection().isPresent()).toList()));
    for (Downloader.Item item : items) {
      Optional<RunnerPlan.Input> owner =
          inputs.stream()
              .filter(RunnerPlan.Input::unpack)
              .filter(input -> (item.name() + "/").startsWith(input.place() + "/"))
              .findFirst();
      if (owner.isPresent()) {
        Unpacker.unpackIfArchive(context, item.name(), owner.get());
      }
    }
    context.say("inputs are ready: " + summary(items));
  }

  private List<Downloader.Item> fetch(List<RunnerPlan.Input> inputs) {
    Map<String, Downloader.Item> byPlace = new LinkedHashMap<>();
    Parallel.map(inputs, PARALLEL_LISTINGS, this::itemsOf)
        .forEach(items -> items.forEach(item -> byPlace.put(item.name(), item)));
    List<Downloader.Item> items = List.copyOf(byPlace.values());
    context
        .plan()
        .inputCache()
        .ifPresentOrElse(
            cache -> new InputCache(context, cache).fetch(items, this::download),
            () -> download(items));
    return items;
  }

  private void download(List<Downloader.Item> items) {
    new Downloader(context.stores(), retry, items, this::report).inLittleMemory().run();
  }

  private List<Downloader.Item> itemsOf(RunnerPlan.Input input) {
    List<Downloader.Item> items =
        input.folder()
            ? itemsBelow(input)
            : List.of(
                new Downloader.Item(stat(input.source()), scratch, input.place(), input.mounted()));
    context.say(
        Activity.FETCHING.opening()
            + input.source()
            + " to "
            + input.path()
            + ": "
            + summary(items));
    return items;
  }

  private List<Downloader.Item> itemsBelow(RunnerPlan.Input input) {
    List<StoredObject> listing = retry.call(() -> context.stores().list(input.source()));
    if (listing.isEmpty()) {
      throw gone(input.source());
    }
    try {
      scratch.createFolder(input.place());
      for (StoredObject object : listing) {
        String name = input.source().relativize(object.location());
        if (!name.isEmpty() && !SafeFolder.isSafe(name)) {
          throw StorageException.refused(
              object + " has a name that leads out of its folder; remove or rename it", null);
        }
        if (object.location().isFolder()) {
          scratch.createFolder(input.place() + "/" + name);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    SortedMap<String, StoredObject> files = Sources.files(input.source(), listing);
    input.selection().ifPresent(selection -> keepOnly(selection, files, input));
    return files.entrySet().stream()
        .map(
            file ->
                new Downloader.Item(
                    file.getValue(), scratch, input.place() + "/" + file.getKey(), false))
        .toList();
  }

  private void keepOnly(
      Selection selection, SortedMap<String, StoredObject> files, RunnerPlan.Input input) {
    Set<String> wanted;
    try {
      wanted =
          selection.namesIn(context.pathOf(selection.annotationPlace())).stream()
              .map(name -> name.replaceFirst("^\\./", ""))
              .collect(toSet());
    } catch (IOException e) {
      throw StorageException.refused(
          "the annotation for " + input.source() + " is not JSON or JSON Lines", e);
    }
    // An annotation without any of these keys has another format, so the whole folder is fetched.
    if (wanted.isEmpty()) {
      return;
    }
    wanted.stream()
        .filter(name -> !files.containsKey(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw StorageException.refused(
                  "the annotation names '" + name + "', which is not in " + input.source(), null);
            });
    files.keySet().retainAll(wanted);
  }

  private void unpackWorkdir(Location archive) throws IOException {
    Downloader.Item item = new Downloader.Item(stat(archive), scratch, "runner/workdir.zip", false);
    download(List.of(item));
    Path zip = context.pathOf(item.name());
    if (!archive.path().endsWith("/" + Digests.sha256(zip) + ".zip")) {
      throw StorageException.refused(
          archive + " is not the workdir that was submitted; delete it and submit again", null);
    }
    WorkdirArchive.unpack(zip, new SafeFolder(context.pathOf(RunnerPlan.WORK)));
    Files.delete(zip);
  }

  private StoredObject stat(Location location) {
    return retry
        .call(() -> context.stores().of(location).stat(location))
        .orElseThrow(() -> gone(location));
  }

  private synchronized void report(TransferProgress progress) {
    if (nextProgress.hasPassed()) {
      nextProgress = Deadline.after(PROGRESS_INTERVAL);
      context.say(Activity.FETCHED.opening() + progress);
    }
  }

  static TransferProgress summary(List<Downloader.Item> items) {
    long bytes = items.stream().mapToLong(item -> item.object().size()).sum();
    return new TransferProgress(items.size(), items.size(), bytes, bytes);
  }

  private static StorageException gone(Location location) {
    return StorageException.refused(location + " does not exist any more", null);
  }
}
