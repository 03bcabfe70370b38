package dev.taorun.internal.launch;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.Variables;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What planning asks of the stores. A dry run contacts none, and guesses; so it is with volumes,
 * which only the ranks can see.
 *
 * @param volumes where the ranks find volumes; empty if they run on this machine, and see its files
 */
public record StoreAccess(Stores stores, boolean live, Optional<List<String>> volumes) {
  private static final int PARALLEL_CHECKS = 8;

  /** The longest that S3 allows. */
  private static final Duration URL_VALIDITY = Duration.ofDays(7);

  public static StoreAccess of(Stores stores, boolean live, Draft draft) {
    return new StoreAccess(
        stores,
        live,
        Optional.of(draft.placement().sharedFolders())
            .filter(unused -> draft.can(Capability.CONTAINERS)));
  }

  boolean isOnVolume(Location location) {
    return volumes.isPresent() && location.scheme().equals(FileStorage.SCHEME);
  }

  /**
   * Refuses a {@code file://} location that the ranks would not find, or would lose with their
   * pods.
   */
  Location requireReachable(String key, Location location) {
    Path path = FileNames.path("/" + location.path()).normalize();
    if (isOnVolume(location)
        && volumes.orElseThrow().stream().map(FileNames::path).noneMatch(path::startsWith)) {
      throw new InvalidInputException(
          key,
          "'"
              + location
              + "' is on none of the job's volumes, and a pod cannot reach this machine; mount a volume there, or use an object store or --platform local");
    }
    return location;
  }

  private boolean canAsk(Location location) {
    return live && !isOnVolume(location);
  }

  private Sources.Kind kindOf(Location source) {
    if (canAsk(source)) {
      return Sources.kindOf(stores, source);
    }
    return JobPath.looksLikeFolder(source.path()) || stores.backendOf(source).holdsModel(source)
        ? Sources.Kind.FOLDER
        : Sources.Kind.FILE;
  }

  /** Which inputs are prefixes. Throws {@link InvalidInputException} with all that do not exist. */
  Predicate<Location> inspect(String keyPrefix, Map<String, String> urisByKey) {
    urisByKey.forEach((key, uri) -> requireReachable(keyPrefix + key, Location.parse(uri)));
    List<Map.Entry<String, String>> inputs = List.copyOf(urisByKey.entrySet());
    List<Sources.Kind> kinds =
        Parallel.map(inputs, PARALLEL_CHECKS, input -> kindOf(Location.parse(input.getValue())));
    List<Problem> missing = new ArrayList<>();
    Set<Location> folders = new HashSet<>();
    for (int i = 0; i < inputs.size(); i++) {
      String uri = inputs.get(i).getValue();
      if (kinds.get(i) == Sources.Kind.NOTHING) {
        missing.add(
            Problem.of(
                keyPrefix + inputs.get(i).getKey(),
                uri + " does not exist: there is no such object, and nothing below it"));
      } else if (kinds.get(i) == Sources.Kind.FOLDER) {
        folders.add(Location.parse(uri));
      }
    }
    if (!missing.isEmpty()) {
      throw new InvalidInputException(missing);
    }
    return folders::contains;
  }

  /**
   * For a pretrained model, the name of its first checkpoint: a spec wants that, not the folder.
   */
  Optional<String> mainFileOf(Location folder) {
    if (!canAsk(folder) || !stores.backendOf(folder).holdsModel(folder)) {
      return Optional.empty();
    }
    return Sources.files(folder, stores.list(folder)).keySet().stream()
        .filter(
            name ->
                name.matches("(?s).*\\.(pth|pth\\.tar|pt|ckpt|hdf5|tlt)")
                    && SafeFolder.isSafe(name))
        .findFirst();
  }

  Variables runnerVariables(List<Location> locations, RunnerSite site) {
    return !live
        ? Variables.NONE
        : locations.stream()
            .map(stores::of)
            .distinct()
            .map(store -> store.runnerVariables(site))
            .reduce(Variables.NONE, Variables::and);
  }

  Optional<String> temporaryUrl(Location location) {
    return live
        ? stores.of(location).temporaryUrl(location, URL_VALIDITY).map(URI::toString)
        : Optional.of("");
  }

  public void requireWritable(Location folder) {
    if (canAsk(folder)) {
      stores.requireWritable(folder);
    }
  }
}
