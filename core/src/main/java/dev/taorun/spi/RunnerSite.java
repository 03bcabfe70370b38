package dev.taorun.spi;

import dev.taorun.model.Location;
import java.util.List;

/** Where a runner will open a store. Core implements this. */
public interface RunnerSite {
  /** Whether the runner is in a container, or on a different machine from the client. */
  boolean remote();

  /**
   * Whether the runner can log in by itself. If so, it should be sent only the credentials that the
   * user named.
   */
  boolean ownIdentity();

  /**
   * The locations that the runner will use, in all stores.
   *
   * @since 0.2.0
   */
  default List<Location> locations() {
    return List.of();
  }
}
