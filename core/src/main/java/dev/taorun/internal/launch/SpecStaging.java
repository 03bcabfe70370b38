package dev.taorun.internal.launch;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Selection;
import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.tao.Action;
import dev.taorun.internal.tao.SpecOutputs;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the URIs that a spec reads, gives each a place in the scratch folder, and rewrites the spec
 * to point there.
 */
public final class SpecStaging {
  private final Action action;
  private final Draft draft;
  private final StoreAccess access;
  private final Map<String, RunnerPlan.Input> inputs = new LinkedHashMap<>();
  private final List<Launch.SharedPath> mounts = new ArrayList<>();

  SpecStaging(Draft draft, StoreAccess access) {
    this.action = draft.resolved().action();
    this.draft = draft;
    this.access = access;
  }

  /**
   * Returns the URIs that would be fetched, by key. A URI that no backend serves is left for the
   * program to handle, unless it is a declared input.
   */
  public static Map<String, String> urisIn(Value spec, Action action, Stores stores) {
    Map<String, String> uris = SpecTree.texts(spec);
    uris.keySet().removeAll(new SpecOutputs(action, spec).keys());
    uris.entrySet()
        .removeIf(
            entry ->
                !SpecTree.isUri(entry.getValue())
                    || !(stores.serves(Location.parse(entry.getValue()))
                        || action.inputAt(entry.getKey()).isPresent()));
    return uris;
  }

  static Location requireUsable(String key, String uri, Stores stores) {
    try {
      return stores.usable(uri);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("spec." + key, String.valueOf(e.getMessage()));
    }
  }

  Value.Mapping rewrite(Value.Mapping spec) {
    Map<String, String> uris = urisIn(spec, action, access.stores());
    uris.forEach((key, uri) -> requireUsable(key, uri, access.stores()));
    Predicate<Location> isFolder = access.inspect("spec.", uris);
    return (Value.Mapping)
        SpecTree.mapScalars(
            spec,
            "",
            (key, scalar) ->
                uris.containsKey(key)
                    ? Value.of(stage(key, Location.parse(scalar.text()), isFolder))
                    : scalar);
  }

  List<RunnerPlan.Input> inputs() {
    return inputs.entrySet().stream()
        .map(
            input ->
                selectionFor(input.getKey()).map(input.getValue()::only).orElse(input.getValue()))
        .toList();
  }

  /** The folders that the command must find at fixed paths. */
  List<Launch.SharedPath> mounts() {
    return mounts;
  }

  private String stage(String key, Location source, Predicate<Location> isFolder) {
    boolean folder = isFolder.test(source);
    // Without a container there is nothing to mount at a fixed path.
    Optional<JobPath> fixed =
        action.inputs().stream()
            .filter(input -> input.key().equals(key) && draft.isolatesRanks())
            .flatMap(input -> input.containerPath().stream())
            .findFirst()
            .map(JobPath::new);
    String home = fixed.map(path -> path.placeIn(true)).orElseGet(() -> homeFor(key));
    String homePath =
        fixed
            .map(path -> "/" + path.relative())
            .orElse(draft.placement().scratchDirectory() + "/" + home);
    fixed.ifPresent(unused -> mounts.add(new DataLayout.Place(homePath, home, true)));

    String name = folder ? "" : "/" + source.path().substring(source.path().lastIndexOf('/') + 1);
    boolean inPlace =
        folder
            ? action.inputAt(key).filter(Action.Input::unpackInPlace).isPresent()
            : fixed.isPresent();
    RunnerPlan.Unpacking unpacking =
        inPlace ? RunnerPlan.Unpacking.IN_PLACE : RunnerPlan.Unpacking.BESIDE;
    inputs.put(
        key,
        new RunnerPlan.Input(
            homePath + name, home + name, source, folder, false, unpacking, Optional.empty()));
    if (folder) {
      return homePath + mainFileOf(key, source).map(file -> "/" + file).orElse("");
    }
    return homePath + Tarballs.folderOf(name).map(unpacked -> inPlace ? "" : unpacked).orElse(name);
  }

  /**
   * Names an input's folder. The number keeps it unique when two keys differ only in characters
   * that are replaced.
   */
  private String homeFor(String key) {
    String name = key.replaceAll("[^A-Za-z0-9]+", "_").replaceFirst("_$", "");
    return "inputs/" + inputs.size() + "_" + name.substring(0, Math.min(name.length(), 100));
  }

  private Optional<String> mainFileOf(String key, Location folder) {
    return Optional.ofNullable(draft.resolved().mainFiles().get(key))
        .or(() -> access.mainFileOf(folder));
  }

  /**
   * Finds the annotation file that selects which of an input's files to fetch. In a list, that is
   * the annotation at the same index.
   */
  private Optional<Selection> selectionFor(String key) {
    Matcher index = Pattern.compile("\\[\\d+]").matcher(key);
    String ownIndex = index.find() ? index.group() : "[0]";
    Optional<Action.Input> input = action.inputAt(key);
    return input
        .flatMap(Action.Input::annotationKey)
        .map(annotation -> inputs.get(annotation.replaceFirst("\\[\\d+]", ownIndex)))
        .filter(annotation -> !annotation.folder())
        .map(annotation -> new Selection(annotation.place(), input.orElseThrow().selectionKeys()));
  }
}
