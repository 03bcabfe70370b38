package dev.taorun.spi;

import java.util.Set;

/**
 * How a storage backend is set up for a remote caller. It gets these variables, and no others.
 *
 * @param settings the variables that say where the store is. They come from the host alone
 * @param credentials the variables that log in. They come from the caller alone
 */
public record RemoteUse(Set<String> settings, Set<String> credentials) {
  public RemoteUse {
    settings = Set.copyOf(settings);
    credentials = Set.copyOf(credentials);
  }
}
