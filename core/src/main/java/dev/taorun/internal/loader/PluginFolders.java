package dev.taorun.internal.loader;

import static java.util.Objects.requireNonNull;

import dev.taorun.model.PluginInfo;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.StorageBackend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Loads the plugins in some folders, with one class loader for each folder. A broken folder is
 * recorded, and does not keep the others from loading.
 */
public final class PluginFolders implements AutoCloseable {
  private static final List<Class<? extends Plugin>> SERVICES =
      List.of(Platform.class, DistributedLauncher.class, StorageBackend.class, JobPolicy.class);

  private final List<PluginLoader> loaders = new ArrayList<>();
  private final List<Plugin> plugins = new ArrayList<>();
  private final List<PluginInfo> broken = new ArrayList<>();

  private PluginFolders() {}

  /** Loads every subfolder of {@code parent}, which need not exist. */
  public static PluginFolders under(Path parent) {
    PluginFolders found = new PluginFolders();
    if (Files.isDirectory(parent)) {
      try (Stream<Path> entries = Files.list(parent)) {
        entries
            .filter(entry -> !String.valueOf(entry.getFileName()).startsWith("."))
            .sorted()
            .forEach(found::add);
      } catch (IOException e) {
        found.note(parent, IoErrors.describe(e));
      }
    }
    return found;
  }

  public static PluginFolders of(List<Path> folders) {
    PluginFolders found = new PluginFolders();
    folders.forEach(found::add);
    return found;
  }

  public <T extends Plugin> List<T> provide(Class<T> service) {
    return plugins.stream().filter(service::isInstance).map(service::cast).toList();
  }

  public List<PluginInfo> broken() {
    return broken;
  }

  @Override
  public void close() {
    for (PluginLoader loader : loaders) {
      try {
        loader.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void add(Path folder) {
    if (Files.isRegularFile(folder)) {
      if (folder.toString().endsWith(".jar")) {
        note(folder, "a jar must be in a folder of its own, with its libraries");
      }
      return;
    }
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try {
      PluginLoader loader = PluginLoader.of(folder);
      loaders.add(loader);
      thread.setContextClassLoader(loader);
      // A folder is loaded completely or not at all. Otherwise a storage backend could be loaded
      // without the policy that restricts it.
      List<Plugin> provided =
          SERVICES.stream().<Plugin>flatMap(service -> load(service, loader).stream()).toList();
      plugins.addAll(provided);
      if (provided.isEmpty()) {
        note(folder, "none of its jars names a provider in META-INF/services");
      }
    } catch (IOException e) {
      note(folder, IoErrors.describe(e));
    } catch (ServiceConfigurationError | LinkageError | RuntimeException | AssertionError e) {
      note(folder, e.getCause() == null ? e.toString() : e.getMessage() + ": " + e.getCause());
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private static <T extends Plugin> List<T> load(Class<T> service, PluginLoader loader) {
    return ServiceLoader.load(service, loader).stream()
        .filter(provider -> provider.type().getClassLoader() == loader)
        .map(provider -> Isolation.around(service, tried(provider.get()), loader))
        .toList();
  }

  /**
   * Calls the methods that every run will call, so that a broken plugin fails while it is being
   * loaded.
   */
  private static Plugin tried(Plugin plugin) {
    if (!String.valueOf(plugin.id()).matches("[a-z0-9][a-z0-9_-]*") || plugin.id() == null) {
      throw new IllegalArgumentException(
          "%s has the id '%s'; an id has lower-case letters, digits, - and _"
              .formatted(plugin.getClass().getName(), plugin.id()));
    }
    plugin.options().forEach(Objects::requireNonNull);
    if (plugin instanceof StorageBackend backend) {
      backend.schemes().forEach(Objects::requireNonNull);
      requireNonNull(backend.remoteUse());
    }
    return plugin;
  }

  private void note(Path origin, String problem) {
    broken.add(
        PluginInfo.builder(String.valueOf(origin.getFileName()), "unknown", origin.toString())
            .problem(problem)
            .build());
  }
}
