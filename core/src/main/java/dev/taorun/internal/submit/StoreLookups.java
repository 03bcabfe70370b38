package dev.taorun.internal.submit;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.launch.Draft;
import dev.taorun.internal.launch.StoreAccess;
import dev.taorun.internal.protocol.CheckpointNames;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Sources;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.Variables;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Answers the planners' questions by asking the stores. It guesses instead in a dry run, which
 * contacts no store, and for locations on a volume, which only the ranks can see.
 *
 * @param live false in a dry run
 */
record StoreLookups(Stores stores, boolean live, Draft draft) implements StoreAccess {
  private static final int PARALLEL_CHECKS = 8;

  /** A job may wait in a queue for days, and object stores sign URLs for a week at most. */
  private static final Duration URL_VALIDITY = Duration.ofDays(7);

  private boolean canAsk(Location location) {
    return live && !draft.isOnVolume(location);
  }

  private Sources.Kind kindOf(Location source) {
    if (canAsk(source)) {
      return Sources.kindOf(stores, source);
    }
    return JobPath.looksLikeFolder(source.path()) || stores.backendOf(source).holdsModel(source)
        ? Sources.Kind.FOLDER
        : Sources.Kind.FILE;
  }

  @Override
  public Predicate<Location> inspect(String keyPrefix, Map<String, String> urisByKey) {
    urisByKey.forEach((key, uri) -> draft.requireReachable(keyPrefix + key, Location.parse(uri)));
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

  @Override
  public Optional<String> mainFileOf(Location folder) {
    if (!canAsk(folder) || !stores.backendOf(folder).holdsModel(folder)) {
      return Optional.empty();
    }
    return Sources.files(folder, stores.list(folder)).keySet().stream()
        .filter(name -> CheckpointNames.isTrainingState(name) && SafeFolder.isSafe(name))
        .findFirst();
  }

  @Override
  public Variables runnerVariables(List<Location> locations, RunnerSite site) {
    return !live
        ? Variables.NONE
        : locations.stream()
            .map(stores::of)
            .distinct()
            .map(store -> store.runnerVariables(site))
            .reduce(Variables.NONE, Variables::and);
  }

  @Override
  public Optional<String> temporaryUrl(Location location) {
    return live
        ? stores.of(location).temporaryUrl(location, URL_VALIDITY).map(URI::toString)
        : Optional.of("");
  }

  @Override
  public void requireWritable(Location folder) {
    if (canAsk(folder)) {
      stores.requireWritable(folder);
    }
  }
}
