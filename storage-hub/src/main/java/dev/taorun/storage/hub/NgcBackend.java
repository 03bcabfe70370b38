package dev.taorun.storage.hub;

import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.util.Set;

/** {@code ngc://org[/team]/model:version[/path]}: a model in NVIDIA's registry. */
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
  public Store open(StorageContext context) {
    return new NgcStore(context);
  }
}
