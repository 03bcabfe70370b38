package dev.taorun.internal.plugin;

import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.StorageBackend;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Every plugin that one facade uses. */
public record Plugins(
    Registry<Platform> platforms,
    Registry<DistributedLauncher> launchers,
    Registry<StorageBackend> storage) {
  /** Of each kind, takes those given; if none was, those that ServiceLoader finds. */
  public static Plugins of(
      List<Platform> platforms, List<DistributedLauncher> launchers, List<StorageBackend> storage) {
    return new Plugins(
        new Registry<>("platform", gather(Platform.class, platforms, List.of())),
        new Registry<>(
            "launcher", gather(DistributedLauncher.class, launchers, List.of(new NoLauncher()))),
        new Registry<>(
            "storage backend", gather(StorageBackend.class, storage, List.of(new FileStorage()))));
  }

  public Stream<Plugin> all() {
    return Stream.of(platforms, launchers, storage)
        .<Plugin>flatMap(registry -> registry.all().stream());
  }

  private static <T> List<T> gather(Class<T> service, List<T> given, List<T> builtIn) {
    List<T> plugins = new ArrayList<>(builtIn);
    (given.isEmpty() ? ServiceLoader.load(service) : given).forEach(plugins::add);
    return plugins;
  }
}
