package dev.taorun.internal.plan;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Selection;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.protocol.Tarballs;
import dev.taorun.internal.spec.Action;
import dev.taorun.internal.spec.SpecLayers;
import dev.taorun.internal.spec.SpecTree;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the URIs and the declared outputs in a spec, gives each a place in the scratch folder, and
 * rewrites the spec to point there.
 */
final class SpecStaging {
  private static final Pattern URI_FORM =
      Pattern.compile("[A-Za-z][A-Za-z0-9+._-]*://.+", Pattern.DOTALL);

  private final Action action;
  private final Draft draft;
  private final StoreAccess access;
  private final Map<String, RunnerPlan.Input> inputs = new LinkedHashMap<>();
  private final List<RunnerPlan.Upload> outputs = new ArrayList<>();

  SpecStaging(Action action, Draft draft, StoreAccess access) {
    this.action = action;
    this.draft = draft;
    this.access = access;
  }

  /**
   * The URIs that would be fetched, by key. One that no backend serves is the program's own affair.
   */
  static Map<String, String> urisIn(Value spec, Action action, Stores stores) {
    Map<String, String> uris = SpecTree.texts(spec);
    uris.keySet().removeAll(action.outputs().keySet());
    uris.entrySet()
        .removeIf(
            entry ->
                !URI_FORM.matcher(entry.getValue()).matches()
                    || !(stores.serves(Location.parse(entry.getValue()))
                        || isDeclared(action, entry.getKey())));
    return uris;
  }

  private static boolean isDeclared(Action action, String key) {
    return action.inputs().stream()
        .anyMatch(input -> withoutIndexes(input.key()).equals(withoutIndexes(key)));
  }

  private static String withoutIndexes(String key) {
    return key.replaceAll("\\[\\d+]", "");
  }

  Value.Mapping rewrite(Value.Mapping spec) {
    Map<String, String> uris = urisIn(spec, action, access.stores());
    uris.forEach(this::requireUsable);
    Predicate<Location> isFolder = access.inspect("spec.", uris);
    Value.Mapping local =
        (Value.Mapping)
            SpecTree.mapScalars(
                spec,
                "",
                (key, scalar) ->
                    uris.containsKey(key)
                        ? Value.of(stage(key, Location.parse(scalar.text()), isFolder))
                        : scalar);
    for (Map.Entry<String, String> output : action.outputs().entrySet()) {
      String given =
          SpecTree.get(spec, output.getKey())
              .filter(value -> !SpecLayers.isUnset(Optional.of(value)))
              .map(value -> SpecTree.texts(value).getOrDefault("", ""))
              .orElse("");
      // One that is built from another key, as in ${results_dir}/x, lies in that key's output.
      if (!given.startsWith("/") && !given.startsWith("${")) {
        local =
            SpecTree.set(
                local, output.getKey(), Value.of(route(output.getKey(), given, output.getValue())));
      }
    }
    return local;
  }

  List<RunnerPlan.Input> inputs() {
    return inputs.entrySet().stream()
        .map(
            input ->
                selectionFor(input.getKey()).map(input.getValue()::only).orElse(input.getValue()))
        .toList();
  }

  List<RunnerPlan.Upload> outputs() {
    return outputs;
  }

  private String stage(String key, Location source, Predicate<Location> isFolder) {
    boolean folder = isFolder.test(source);
    // The number keeps apart keys that differ only in characters which a path cannot hold.
    String name = key.replaceAll("[^A-Za-z0-9]+", "_").replaceFirst("_$", "");
    String home = "inputs/" + inputs.size() + "_" + name.substring(0, Math.min(name.length(), 100));
    String place =
        folder ? home : home + "/" + source.path().substring(source.path().lastIndexOf('/') + 1);
    inputs.put(
        key,
        new RunnerPlan.Input(pathOf(place), place, source, folder, false, true, Optional.empty()));
    if (folder) {
      return pathOf(place + access.mainFileOf(source).map(file -> "/" + file).orElse(""));
    }
    return pathOf(Tarballs.folderOf(place).orElse(place));
  }

  private String route(String key, String given, String usualExtension) {
    boolean folder = usualExtension.isEmpty();
    String lastName = given.substring(given.lastIndexOf('/') + 1);
    String extension =
        folder || JobPath.looksLikeFolder(lastName)
            ? usualExtension
            : lastName.substring(lastName.lastIndexOf('.'));
    String name = key.replaceAll("[^A-Za-z0-9]+", "_") + extension;
    Optional<Location> uri =
        Optional.of(given)
            .filter(URI_FORM.asMatchPredicate())
            .map(text -> requireUsable(key, text))
            .map(found -> !folder && found.isFolder() ? found.resolve(name) : found);
    if (draft.job().outputs().stream()
        .anyMatch(own -> new JobPath(own.path()).baseName().equals(name))) {
      throw new InvalidInputException(
          "outputs",
          "the name '" + name + "' is that of the action's output " + key + "; rename yours");
    }
    outputs.add(
        new RunnerPlan.Upload(
            pathOf("outputs/" + name), "outputs/" + name, new StoredOutput(name, uri), folder));
    return pathOf("outputs/" + name);
  }

  /** An annotation at the same list index is the one that belongs to the input. */
  private Optional<Selection> selectionFor(String key) {
    Matcher index = Pattern.compile("\\[\\d+]").matcher(key);
    String ownIndex = index.find() ? index.group() : "[0]";
    return action.inputs().stream()
        .filter(input -> withoutIndexes(input.key()).equals(withoutIndexes(key)))
        .findFirst()
        .flatMap(
            input ->
                input
                    .annotationKey()
                    .map(annotation -> inputs.get(annotation.replaceFirst("\\[\\d+]", ownIndex)))
                    .filter(annotation -> !annotation.folder())
                    .map(annotation -> new Selection(annotation.place(), input.selectionKeys())));
  }

  private Location requireUsable(String key, String uri) {
    try {
      return DataRules.usable(uri, access.stores());
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("spec." + key, String.valueOf(e.getMessage()));
    }
  }

  private String pathOf(String place) {
    return draft.placement().scratchDirectory() + "/" + place;
  }
}
