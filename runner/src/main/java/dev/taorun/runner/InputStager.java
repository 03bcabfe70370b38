package dev.taorun.runner;

import static java.util.Comparator.comparing;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.transfer.Arrival;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.Downloader;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.Location;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Puts the workdir and the inputs in place, and makes the output folders. */
final class InputStager {
  private static final int PARALLEL_LISTINGS = 8;
  private static final int FILES_AT_ONCE = 20_000;

  private final RankContext context;
  private final SafeFolder scratch;
  private final Retry retry;
  private final InputLister lister;
  private final int filesAtOnce;
  private final LongSummaryStatistics fetched = new LongSummaryStatistics();

  InputStager(RankContext context) {
    this(context, FILES_AT_ONCE);
  }

  InputStager(RankContext context, int filesAtOnce) {
    this.context = context;
    this.scratch = new SafeFolder(context.scratch());
    this.retry = context.patiently();
    this.lister = new InputLister(context, retry);
    this.filesAtOnce = filesAtOnce;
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
    try (Extractions extractions = new Extractions(context)) {
      Consumer<Arrival> extractEarly = file -> extractIfDue(file, inputs, extractions);
      List<String> archives =
          new ArrayList<>(
              fetch(
                  inputs.stream().filter(input -> input.selection().isEmpty()).toList(),
                  extractEarly));
      // Inputs with a selection are fetched second, because the annotation file that selects their
      // files is one of the other inputs.
      archives.addAll(
          fetch(
              inputs.stream().filter(input -> input.selection().isPresent()).toList(),
              extractEarly));
      for (String archive : archives) {
        Optional<RunnerPlan.Input> owner = unpackingInput(inputs, archive);
        if (owner.isPresent()) {
          Unpacker.unpackIfArchive(context, extractions, archive, owner.get());
        }
      }
    }
    context.say("inputs are ready: " + InputLister.summary(fetched));
  }

  private void extractIfDue(Arrival file, List<RunnerPlan.Input> inputs, Extractions extractions) {
    String place = file.item().name();
    if (unpackingInput(inputs, place)
        .filter(input -> Unpacker.isDue(context, place, input))
        .isPresent()) {
      extractions.begin(file);
    }
  }

  private static Optional<RunnerPlan.Input> unpackingInput(
      List<RunnerPlan.Input> inputs, String place) {
    return inputs.stream()
        .filter(RunnerPlan.Input::unpack)
        .filter(input -> (place + "/").startsWith(input.place() + "/"))
        .findFirst();
  }

  /** Downloads the inputs, and returns the places of the tar archives among their files. */
  private List<String> fetch(List<RunnerPlan.Input> inputs, Consumer<Arrival> onArrival)
      throws IOException {
    Path listings = Files.createDirectories(context.pathOf("runner/listings"));
    List<InputTree.Source> sources =
        Parallel.map(
            IntStream.range(0, inputs.size()).boxed().toList(),
            PARALLEL_LISTINGS,
            index ->
                new InputTree.Source(
                    inputs.get(index),
                    lister.list(inputs.get(index), listings.resolve(index.toString()))));
    InputTree tree = new InputTree(sources, context::say);
    inputs.stream().filter(RunnerPlan.Input::folder).forEach(input -> createFolder(input.place()));
    fetched.combine(new InputDownload(context, retry, tree, onArrival).run(filesAtOnce));
    tree.forEachFolder(this::createFolder);
    List<String> archives = new ArrayList<>();
    if (context.plan().inputs().stream().anyMatch(RunnerPlan.Input::unpack)) {
      tree.forEachFile(
          file -> Tarballs.folderOf(file.path()).ifPresent(unused -> archives.add(file.path())));
    }
    for (InputTree.Source source : sources) {
      Files.delete(source.listing().file());
    }
    return archives;
  }

  /** Uses a new SafeFolder, because one remembers each folder that it has made. */
  private void createFolder(String place) {
    try {
      new SafeFolder(context.scratch()).createFolder(place);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void unpackWorkdir(Location archive) throws IOException {
    Downloader.Item item =
        new Downloader.Item(lister.stat(archive), scratch, "runner/workdir.zip", false);
    new Downloader(context.stores(), retry, List.of(item), progress -> {})
        .inMemoryOf(RankContext.memoryBytes())
        .run();
    Path zip = context.pathOf(item.name());
    if (!archive.path().endsWith("/" + Digests.sha256(zip) + ".zip")) {
      throw StorageException.refused(
          archive + " is not the workdir that was submitted; delete it and submit again", null);
    }
    WorkdirArchive.unpack(zip, new SafeFolder(context.pathOf(RunnerPlan.WORK)));
    Files.delete(zip);
  }
}
