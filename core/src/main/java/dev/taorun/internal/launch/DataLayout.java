package dev.taorun.internal.launch;

import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Output;
import dev.taorun.spi.Launch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Says where a job's data lies in the scratch folder, and how the job sees it. It does no I/O.
 *
 * <p>An input or an output folder is mounted, so the runner has it even if the job is killed. An
 * output file cannot be mounted, because programs replace files by renaming, and mounting its
 * folder would hide the image's other files. The wrapper copies it instead.
 */
record DataLayout(List<RunnerPlan.Input> inputs, List<RunnerPlan.Upload> outputs) {
  record Place(String path, String place, boolean folder) implements Launch.SharedPath {}

  /** Lays out a job's inputs and outputs. {@code isFolder} says which input URIs are prefixes. */
  static DataLayout of(JobSpec job, boolean containers, Predicate<Location> isFolder) {
    return new DataLayout(
        job.inputs().entrySet().stream()
            .map(input -> input(input.getKey(), input.getValue(), containers, isFolder))
            .toList(),
        job.outputs().stream().map(output -> upload(output, containers)).toList());
  }

  private static RunnerPlan.Input input(
      String text, String uri, boolean containers, Predicate<Location> isFolder) {
    Location source = Location.parse(uri);
    boolean folder = isFolder.test(source);
    // As with cp, a file that is given a folder keeps its name.
    String name = source.path().substring(source.path().lastIndexOf('/') + 1);
    JobPath path = new JobPath(!folder && text.endsWith("/") ? text + name : text);
    return new RunnerPlan.Input(
        seenAs(path, containers),
        path.placeIn(containers),
        source,
        folder,
        path.isAbsoluteIn(containers),
        RunnerPlan.Unpacking.NONE,
        Optional.empty());
  }

  private static RunnerPlan.Upload upload(Output output, boolean containers) {
    JobPath path = new JobPath(output.path());
    boolean folder = JobPath.looksLikeFolder(output.path());
    Optional<Location> uri =
        output
            .uri()
            .map(Location::parse)
            .map(given -> !folder && given.isFolder() ? given.resolve(path.baseName()) : given);
    return new RunnerPlan.Upload(
        seenAs(path, containers),
        path.placeIn(containers),
        new StoredOutput(path.baseName(), uri),
        folder);
  }

  private static String seenAs(JobPath path, boolean containers) {
    return (path.isAbsoluteIn(containers) ? "/" : "") + path.relative();
  }

  /** Adds a spec's inputs and outputs, which the job reaches directly in the scratch folder. */
  DataLayout and(SpecPlanner.Planned spec) {
    return new DataLayout(
        Stream.concat(inputs.stream(), spec.inputs().stream()).toList(),
        Stream.concat(outputs.stream(), spec.outputs().stream()).toList());
  }

  /** Adds the parent's checkpoint, which the job reaches directly in the scratch folder. */
  DataLayout andParent(Location checkpoint) {
    String place = placeOfParent(checkpoint);
    RunnerPlan.Input input =
        new RunnerPlan.Input(
            place,
            place,
            checkpoint,
            checkpoint.isFolder(),
            false,
            RunnerPlan.Unpacking.NONE,
            Optional.empty());
    return new DataLayout(Stream.concat(inputs.stream(), Stream.of(input)).toList(), outputs);
  }

  static String placeOfParent(Location checkpoint) {
    return "parent/" + OutputPaths.nameOf(checkpoint.path().replaceFirst("/$", ""));
  }

  /** Whether the command must start in the working folder, to find a relative path. */
  boolean usesWorkFolder() {
    return Stream.concat(
            inputs.stream().map(RunnerPlan.Input::path),
            outputs.stream().map(RunnerPlan.Upload::path))
        .anyMatch(path -> !path.startsWith("/"));
  }

  /**
   * Returns the mounts for the absolute inputs, the absolute output folders and {@code others},
   * leaving out any that lies within another.
   */
  List<Launch.SharedPath> mountsWith(List<Launch.SharedPath> others) {
    List<Launch.SharedPath> all =
        Stream.of(
                inputs.stream()
                    .map(input -> new Place(input.path(), input.place(), input.folder())),
                outputs.stream()
                    .filter(RunnerPlan.Upload::folder)
                    .map(output -> new Place(output.path(), output.place(), true)),
                others.stream())
            .<Launch.SharedPath>flatMap(some -> some)
            .filter(place -> place.path().startsWith("/"))
            .distinct()
            .toList();
    Set<String> places = all.stream().map(Launch.SharedPath::place).collect(toSet());
    return all.stream()
        .filter(inner -> JobPath.foldersAround(inner.place()).noneMatch(places::contains))
        .toList();
  }

  /** The absolute output files that no mount covers. */
  List<RunnerPlan.Upload> copiedOutputs(List<Launch.SharedPath> mounts) {
    Set<String> mounted = mounts.stream().map(Launch.SharedPath::place).collect(toSet());
    return outputs.stream()
        .filter(output -> output.path().startsWith("/"))
        .filter(output -> !covers(mounted, output.place()))
        .toList();
  }

  /**
   * Whether an input would overwrite a file of the workdir, so that the two must be written in
   * order.
   */
  boolean overlaps(Workdir workdir) {
    Set<String> fetched = inputs.stream().map(RunnerPlan.Input::place).collect(toSet());
    return Stream.concat(
            workdir.files().stream().map(Workdir.Entry::path), workdir.links().keySet().stream())
        .map(path -> RunnerPlan.WORK + "/" + path)
        .anyMatch(file -> covers(fetched, file));
  }

  private static boolean covers(Set<String> places, String place) {
    return places.contains(place) || JobPath.foldersAround(place).anyMatch(places::contains);
  }

  Stream<Location> locations() {
    return Stream.concat(
        inputs.stream().map(RunnerPlan.Input::source),
        outputs.stream().flatMap(output -> output.output().uri().stream()));
  }
}
