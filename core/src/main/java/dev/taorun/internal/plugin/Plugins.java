package dev.taorun.internal.plugin;

import dev.taorun.internal.loader.PluginFolders;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.model.PluginInfo;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.StorageBackend;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Every plugin that one facade uses. */
public record Plugins(
    Registry<Platform> platforms,
    Registry<DistributedLauncher> launchers,
    Registry<StorageBackend> storage,
    Registry<JobPolicy> policies,
    PluginFolders folders)
    implements AutoCloseable {
  /** The plugins that the embedding program has supplied itself. */
  public record Given(
      List<Platform> platforms,
      List<DistributedLauncher> launchers,
      List<StorageBackend> storage,
      List<JobPolicy> policies) {}

  /**
   * Uses the given plugins of each kind, or the installed ones if none of that kind was given.
   * Installed policies always apply.
   */
  public static Plugins of(Given given, Settings settings) {
    Path parent =
        settings
            .variable("TAORUN_PLUGINS")
            .map(Path::of)
            .orElse(settings.home().resolve("plugins"));
    PluginFolders folders = PluginFolders.under(parent.toAbsolutePath());
    List<Platform> platforms = gather(Platform.class, given.platforms(), List.of(), folders);
    List<DistributedLauncher> launchers =
        gather(DistributedLauncher.class, given.launchers(), List.of(new NoLauncher()), folders);
    List<StorageBackend> storage =
        gather(StorageBackend.class, given.storage(), List.of(new FileStorage()), folders);
    List<JobPolicy> policies = gather(JobPolicy.class, List.of(), given.policies(), folders);
    Plugins plugins =
        new Plugins(
            new Registry<>("platform", platforms),
            new Registry<>("launcher", launchers),
            new Registry<>("storage", storage),
            new Registry<>("policy", policies),
            folders);
    for (PluginInfo plugin : plugins.broken()) {
      String problem = plugin.problem().orElse("");
      settings.notices().accept("The plugin " + plugin.origin() + " is left out: " + problem);
    }
    return plugins;
  }

  public Stream<Registry<? extends Plugin>> registries() {
    return Stream.of(platforms, launchers, storage, policies);
  }

  public Stream<Plugin> all() {
    return registries().<Plugin>flatMap(registry -> registry.all().stream());
  }

  public List<PluginInfo> broken() {
    return Stream.concat(
            folders.broken().stream(),
            registries().flatMap(registry -> registry.leftOut().stream()))
        .toList();
  }

  public List<PluginInfo> describe() {
    return Stream.concat(
            registries().flatMap(registry -> registry.inUse().stream()), broken().stream())
        .toList();
  }

  @Override
  public void close() {
    folders.close();
  }

  private static <T extends Plugin> List<T> gather(
      Class<T> service, List<T> given, List<T> always, PluginFolders folders) {
    List<T> plugins = new ArrayList<>(always);
    plugins.addAll(given);
    if (given.isEmpty()) {
      ServiceLoader.load(service).forEach(plugins::add);
      plugins.addAll(folders.provide(service));
    }
    return plugins;
  }
}
