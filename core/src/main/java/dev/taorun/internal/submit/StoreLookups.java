package dev.taorun.internal.submit;

import static java.util.stream.Collectors.toSet;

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
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Variables;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Answers the planners' questions by asking the stores. It guesses instead in a dry run, which
 * contacts no store, and for locations on a volume, which only the ranks can see.
 *
 * @param live false in a dry run
 */
record StoreLookups(Stores stores, boolean live, Draft draft) implements StoreAccess {
  private static final int PARALLEL_CHECKS = 8;

  /** What an input is, and why it cannot be read, if so. */
  private record Finding(Location source, Sources.Kind kind, Optional<Problem> problem) {}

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
    List<Finding> findings =
        Parallel.map(
            List.copyOf(urisByKey.entrySet()),
            PARALLEL_CHECKS,
            input -> examine(keyPrefix + input.getKey(), input.getValue()));
    List<Problem> problems = findings.stream().flatMap(found -> found.problem().stream()).toList();
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
    Set<Location> folders =
        findings.stream()
            .filter(found -> found.kind() == Sources.Kind.FOLDER)
            .map(Finding::source)
            .collect(toSet());
    return folders::contains;
  }

  private Finding examine(String key, String uri) {
    Location source = Location.parse(uri);
    Sources.Kind kind = kindOf(source);
    Optional<String> fault =
        kind == Sources.Kind.NOTHING
            ? Optional.of(uri + " does not exist: there is no such object, and nothing below it")
            : archivedIn(kind == Sources.Kind.FOLDER ? source.asFolder() : source);
    return new Finding(source, kind, fault.map(message -> Problem.of(key, message)));
  }

  private Optional<String> archivedIn(Location source) {
    return Optional.of(source)
        .filter(this::canAsk)
        .flatMap(found -> stores.of(found).findArchived(found))
        .map(
            object ->
                object
                    + " is archived, and cannot be read; restore it and any others like it, and submit the job when that has finished");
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
  public Variables runnerVariables(RunnerSite site) {
    return storesOf(site.locations())
        .map(store -> store.runnerVariables(site))
        .reduce(Variables.NONE, Variables::and);
  }

  @Override
  public List<X509Certificate> authorities(List<Location> locations) {
    return Stream.concat(
            stores.sharedAuthorities().stream(),
            storesOf(locations).flatMap(store -> store.authorities().stream()))
        .distinct()
        .toList();
  }

  private Stream<StorageBackend.Store> storesOf(List<Location> locations) {
    return live ? locations.stream().map(stores::of).distinct() : Stream.empty();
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
