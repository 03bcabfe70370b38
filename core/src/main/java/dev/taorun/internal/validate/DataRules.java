package dev.taorun.internal.validate;

import dev.taorun.internal.launch.RunnerDuty;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Output;
import dev.taorun.model.Problem;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Platform;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a job's inputs, outputs and results root must satisfy. Does no I/O. */
final class DataRules {
  private static final int MAX_ENTRIES = 5000;
  private static final Set<String> SYSTEM_TREES = Set.of("proc", "sys", "taorun");

  /** A folder mounted over one of these would hide bash. */
  private static final Set<String> SYSTEM_FOLDERS =
      Set.of("bin", "dev", "dev/shm", "etc", "lib", "lib64", "usr", "usr/bin", "usr/lib");

  private final Stores stores;
  private final boolean containers;
  private final Set<String> inputPlaces = new HashSet<>();
  private final Set<String> names = new HashSet<>();
  private final Set<Location> destinations = new HashSet<>();
  private final List<Problem> problems = new ArrayList<>();

  private DataRules(Stores stores, boolean containers) {
    this.stores = stores;
    this.containers = containers;
  }

  static List<Problem> check(JobSpec job, Stores stores, Platform platform) {
    DataRules rules = new DataRules(stores, platform.isolatesRanks(job));
    rules.attempt("inputs", () -> requireFew(job.inputs().size()));
    rules.attempt("outputs", () -> requireFew(job.outputs().size()));
    rules.attempt("resume_from", () -> requireFew(job.resumeFrom().size()));
    if (!rules.problems.isEmpty()) {
      return rules.problems;
    }
    job.inputs()
        .forEach((path, uri) -> rules.attempt("inputs." + path, () -> rules.checkInput(path, uri)));
    job.outputs().forEach(output -> rules.attempt("outputs", () -> rules.checkOutput(output)));
    job.resultsRoot().ifPresent(root -> rules.attempt("results_root", () -> stores.usable(root)));
    job.inputCache().ifPresent(cache -> rules.attempt("input_cache", () -> stores.usable(cache)));
    job.resumeFrom().forEach(folder -> rules.attempt("resume_from", () -> stores.usable(folder)));
    if (job.syncInterval().filter(interval -> interval.toSeconds() < 1).isPresent()) {
      rules.problems.add(Problem.of("sync_interval", "must be at least 1s"));
    }
    if (RunnerDuty.movesData(job) && !platform.capabilities().contains(Capability.SIDECARS)) {
      String fix = "cannot move data or keep logs; remove inputs, outputs, retries and keep_logs";
      rules.problems.add(Problem.of("platform", fix));
    }
    return rules.problems;
  }

  private static void requireFew(int count) {
    require(
        count <= MAX_ENTRIES,
        "has "
            + count
            + " entries, and the limit is "
            + MAX_ENTRIES
            + "; name their common folder");
  }

  private void checkInput(String path, String uri) {
    JobPath checked = path(path);
    stores.usable(uri);
    require(inputPlaces.add(checked.placeIn(containers)), "another input has the same path");
  }

  private void checkOutput(Output output) {
    String name = path(output.path()).baseName();
    require(
        !ResultsLayout.isReserved(name),
        "the name '" + name + "' is reserved in the results; rename " + output.path());
    require(
        names.add(name),
        "two outputs are named '"
            + name
            + "' and would overwrite each other; rename one, or give their common parent");
    Location uri = output.uri().map(stores::usable).orElse(null);
    if (uri != null && (!uri.isFolder() || JobPath.looksLikeFolder(output.path()))) {
      require(
          destinations.add(uri.asFolder()),
          "two outputs go to " + uri + " and would overwrite each other");
    }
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
