package dev.taorun.internal.plugin;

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
 * One plugin folder's classes. It sees the JDK and core's exported packages, and nothing else of
 * the host, so its libraries clash with nobody's. That is no sandbox.
 */
public final class PluginLoader extends URLClassLoader {
  private static final Set<String> SHARED_PACKAGES =
      Set.of("dev.taorun", "dev.taorun.model", "dev.taorun.spi");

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
      // A class loader would pass over a damaged one without a word.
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
    return SHARED_PACKAGES.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))
        ? Class.forName(name, false, Plugin.class.getClassLoader())
        : super.loadClass(name, resolve);
  }
}
