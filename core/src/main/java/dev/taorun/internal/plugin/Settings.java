package dev.taorun.internal.plugin;

import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.Placement;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The environment, home folder and receiver of notices with which one facade works. */
public record Settings(Map<String, String> environment, Path home, Consumer<String> notices) {
  public static final String RESULTS_ROOT = "TAORUN_RESULTS_ROOT";

  /** Takes the home folder from {@code TAORUN_HOME}, or else puts it in the user's own. */
  public static Settings of(Map<String, String> environment, Consumer<String> notices) {
    String user = variable(environment, "HOME").orElseGet(() -> System.getProperty("user.home"));
    Path home =
        variable(environment, "TAORUN_HOME")
            .map(Path::of)
            .orElseGet(() -> Path.of(user, ".taorun"));
    return new Settings(environment, home.toAbsolutePath(), notices);
  }

  /** The value of a variable, unless it is unset or empty. */
  public Optional<String> variable(String name) {
    return variable(environment, name);
  }

  private static Optional<String> variable(Map<String, String> environment, String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  /**
   * The folder for files that are safe to lose. The launcher script keeps its class archives there
   * too.
   */
  public Path cache() {
    return variable("XDG_CACHE_HOME")
        .or(() -> variable("HOME").map(user -> user + "/.cache"))
        .map(folder -> Path.of(folder, "taorun"))
        .orElse(home.resolve("cache"));
  }

  /**
   * Finds the results root for jobs that name none, on any platform: {@code TAORUN_RESULTS_ROOT},
   * else the one that a storage backend's settings imply.
   */
  public Optional<String> defaultResultsRoot(Stores stores) {
    return variable(RESULTS_ROOT).or(() -> stores.defaultResultsRoot().map(Location::toString));
  }

  /**
   * As {@link #defaultResultsRoot(Stores)}. A platform's own default comes before a backend's, and
   * its own folder last.
   */
  public Optional<String> defaultResultsRoot(Placement placement, Stores stores) {
    return variable(RESULTS_ROOT)
        .or(
            () ->
                placement
                    .defaultResultsRoot()
                    .or(stores::defaultResultsRoot)
                    .or(placement::ownFolder)
                    .map(Location::toString));
  }

  @Override
  public String toString() {
    return "Settings[" + home + "]";
  }
}
