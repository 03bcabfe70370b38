package dev.taorun.it.harness;

import dev.taorun.spi.Plugin;
import java.util.ServiceLoader;

/** The product's own providers, found as the facade finds them. */
public final class Installed {
  private Installed() {}

  public static <T extends Plugin> T plugin(Class<T> service, String id) {
    return ServiceLoader.load(service).stream()
        .map(ServiceLoader.Provider::get)
        .filter(plugin -> plugin.id().equals(id))
        .findFirst()
        .orElseThrow();
  }
}
