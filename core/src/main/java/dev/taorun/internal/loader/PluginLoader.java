package dev.taorun.internal.loader;

import static java.util.stream.Collectors.toSet;

import dev.taorun.spi.Plugin;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * The class loader of one plugin folder. It sees the JDK and core's exported packages, and nothing
 * else of the host, so the plugin's libraries cannot clash with any others. It is not a security
 * sandbox.
 */
public final class PluginLoader extends URLClassLoader {
  private static final Set<String> SHARED_PACKAGES =
      Set.of("dev.taorun", "dev.taorun.model", "dev.taorun.spi");

  /**
   * These packages must be hidden explicitly, because the platform class loader also returns the
   * classes of the host's named modules.
   */
  private static final Set<String> HOST_PACKAGES =
      ModuleLayer.boot().modules().stream()
          .filter(
              module ->
                  !module.getName().startsWith("java.") && !module.getName().startsWith("jdk."))
          .flatMap(module -> module.getPackages().stream())
          .collect(toSet());

  static {
    registerAsParallelCapable();
  }

  private final Path folder;
  private final List<Path> jars;

  private PluginLoader(Path folder, List<Path> jars, URL[] urls) {
    super("plugin " + folder.getFileName(), urls, getPlatformClassLoader());
    this.folder = folder;
    this.jars = jars;
  }

  static PluginLoader of(Path folder) throws IOException {
    List<Path> jars;
    try (Stream<Path> files = Files.list(folder)) {
      jars = files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      // Open the jar once, because a class loader would silently skip a damaged one.
      try {
        new ZipFile(jar.toFile()).close();
      } catch (ZipException e) {
        throw new IOException(jar.getFileName() + " is not a whole jar", e);
      }
      urls.add(jar.toUri().toURL());
    }
    return new PluginLoader(folder, jars, urls.toArray(URL[]::new));
  }

  public Path folder() {
    return folder;
  }

  public List<Path> jars() {
    return jars;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
    if (SHARED_PACKAGES.contains(packageName)) {
      return Class.forName(name, false, Plugin.class.getClassLoader());
    }
    if (!HOST_PACKAGES.contains(packageName)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
