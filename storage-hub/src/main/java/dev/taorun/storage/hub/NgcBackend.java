package dev.taorun.storage.hub;

import dev.taorun.model.Location;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.util.Optional;
import java.util.Set;

/** The backend for {@code ngc://org[/team]/model:version[/path]}, a model in NVIDIA's registry. */
public final class NgcBackend implements StorageBackend {
  /** For {@link java.util.ServiceLoader}. */
  public NgcBackend() {}

  @Override
  public String id() {
    return "ngc";
  }

  @Override
  public Set<String> schemes() {
    return Set.of(id());
  }

  @Override
  public boolean holdsModel(Location location) {
    return location.path().matches(".*:[^/]+/?");
  }

  @Override
  public Optional<RemoteUse> remoteUse() {
    return Optional.of(
        new RemoteUse(Set.of("NGC_API_ENDPOINT", "NGC_AUTH_ENDPOINT"), Set.of("NGC_KEY")));
  }

  @Override
  public Store open(StorageContext context) {
    return new NgcStore(context);
  }
}
