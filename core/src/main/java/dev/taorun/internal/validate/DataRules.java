package dev.taorun.internal.validate;

import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Output;
import dev.taorun.model.Problem;
import dev.taorun.spi.Capability;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a job's inputs, outputs and results root must satisfy. Does no I/O. */
public final class DataRules {
  private static final Set<String> SYSTEM_TREES = Set.of("proc", "sys", "taorun");

  /** A folder mounted over one of these would hide bash. */
  private static final Set<String> SYSTEM_FOLDERS =
      Set.of("bin", "dev", "dev/shm", "etc", "lib", "lib64", "usr", "usr/bin", "usr/lib");

  private final Stores stores;
  private final boolean containers;
  private final List<Problem> problems = new ArrayList<>();

  private DataRules(Stores stores, boolean containers) {
    this.stores = stores;
    this.containers = containers;
  }

  public static boolean needsRunner(JobSpec job) {
    return !job.inputs().isEmpty()
        || !job.outputs().isEmpty()
        || job.keepLogs()
        || job.retries() > 0
        || !job.resumeFrom().isEmpty();
  }

  static List<Problem> check(JobSpec job, Stores stores, Set<Capability> capabilities) {
    DataRules rules = new DataRules(stores, capabilities.contains(Capability.CONTAINERS));
    Set<String> inputPlaces = new HashSet<>();
    job.inputs()
        .forEach(
            (path, uri) ->
                rules.attempt(
                    "inputs." + path,
                    () -> {
                      JobPath checked = rules.path(path);
                      rules.location(uri);
                      require(
                          inputPlaces.add(checked.placeIn(rules.containers)),
                          "another input has the same path");
                    }));
    Set<String> names = new HashSet<>();
    Set<Location> destinations = new HashSet<>();
    job.outputs()
        .forEach(
            output ->
                rules.attempt("outputs", () -> rules.checkOutput(output, names, destinations)));
    job.resultsRoot().ifPresent(root -> rules.attempt("results_root", () -> rules.location(root)));
    job.inputCache().ifPresent(cache -> rules.attempt("input_cache", () -> rules.location(cache)));
    job.resumeFrom().forEach(folder -> rules.attempt("resume_from", () -> rules.location(folder)));
    job.syncInterval()
        .ifPresent(
            interval ->
                rules.attempt(
                    "sync_interval",
                    () -> require(interval.toSeconds() >= 1, "must be at least 1s")));
    rules.attempt(
        "platform",
        () ->
            require(
                !needsRunner(job) || capabilities.contains(Capability.SIDECARS),
                "cannot move data or keep logs; remove inputs, outputs, retries and keep_logs"));
    return rules.problems;
  }

  /** Throws {@link IllegalArgumentException} unless the ranks could use this URI. */
  public static Location usable(String uri, Stores stores) {
    require(
        !uri.matches("(?s)[^/]*//[^/]*@.*"),
        "a URI must not hold a login; give credentials in the environment");
    Location location = Location.parse(uri);
    stores.backendOf(location);
    if (location.scheme().equals(FileStorage.SCHEME)) {
      require(
          location.authority().isEmpty(),
          "'" + uri + "' must have an absolute path, as in file:///data/set");

    } else {
      require(!location.authority().isEmpty(), "'" + uri + "' names no bucket");
    }
    return location;
  }

  private void checkOutput(Output output, Set<String> names, Set<Location> destinations) {
    String name = path(output.path()).baseName();
    require(
        !ResultsLayout.isReserved(name),
        "the name '" + name + "' is reserved in the results; rename " + output.path());
    require(
        names.add(name),
        "two outputs are named '"
            + name
            + "' and would overwrite each other; rename one, or give their common parent");
    output
        .uri()
        .map(this::location)
        .filter(uri -> !uri.isFolder() || JobPath.looksLikeFolder(output.path()))
        .ifPresent(
            uri ->
                require(
                    destinations.add(uri.asFolder()),
                    "two outputs go to " + uri + " and would overwrite each other"));
  }

  private JobPath path(String text) {
    JobPath path = new JobPath(text);
    boolean system =
        SYSTEM_TREES.contains(path.relative().replaceFirst("/.*", ""))
            || SYSTEM_FOLDERS.contains(path.relative());
    require(
        !path.isAbsoluteIn(containers) || !system,
        "'" + text + "' belongs to the system or to taorun; choose another path");
    return path;
  }

  private Location location(String uri) {
    return usable(uri, stores);
  }

  private void attempt(String field, Runnable check) {
    try {
      check.run();
    } catch (IllegalArgumentException e) {
      problems.add(Problem.of(field, String.valueOf(e.getMessage())));
    }
  }

  private static void require(boolean satisfied, String message) {
    if (!satisfied) {
      throw new IllegalArgumentException(message);
    }
  }
}
