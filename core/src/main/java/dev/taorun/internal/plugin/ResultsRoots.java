package dev.taorun.internal.plugin;

import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.util.Optional;

/** The results root of jobs that name none. */
public final class ResultsRoots {
  public static final String VARIABLE = "TAORUN_RESULTS_ROOT";

  private ResultsRoots() {}

  /** The variable, else the platform's own, else what a storage backend's settings imply. */
  public static Optional<String> byDefault(
      Settings settings, Optional<Location> platformsOwn, Stores stores) {
    return settings
        .variable(VARIABLE)
        .or(() -> platformsOwn.or(stores::defaultResultsRoot).map(Location::toString));
  }
}
