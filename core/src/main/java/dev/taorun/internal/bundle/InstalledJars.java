package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.TaorunException;
import dev.taorun.spi.IoErrors;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Finds, among the jars that this program runs from, those that some classes need. */
public final class InstalledJars {
  /** Maven's {@code build-classpath} writes this into a jar: the file names of its libraries. */
  private static final String LIBRARY_LIST = "META-INF/taorun/class-path";

  private static final Pattern VERSION = Pattern.compile("-\\d[^/]*\\.jar$");

  private InstalledJars() {}

  /** Returns the jar or class folder of each class, and the libraries that those list. */
  public static List<Path> neededBy(List<Class<?>> classes) {
    Set<Path> needed = new LinkedHashSet<>();
    Map<@Nullable Path, Map<String, Path>> candidatesByFolder = new HashMap<>();
    try {
      for (Class<?> type : classes) {
        Path home = jarOf(type);
        needed.add(home);
        Map<String, Path> byArtifact = candidatesByFolder.get(home.getParent());
        if (byArtifact == null) {
          byArtifact = candidates(home);
          candidatesByFolder.put(home.getParent(), byArtifact);
        }
        // The embedding program may have chosen another version, or left an optional one out.
        librariesOf(home).stream()
            .map(InstalledJars::artifactOf)
            .map(byArtifact::get)
            .filter(Objects::nonNull)
            .forEach(needed::add);
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    return List.copyOf(needed);
  }

  /** Returns the jar or class folder that holds a class, without its libraries. */
  public static Path jarOf(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    if (source == null || !source.getLocation().getProtocol().equals("file")) {
      throw unreadable(new IOException(type.getName() + " is not in a jar file of its own"));
    }
    try {
      return Path.of(source.getLocation().toURI()).toRealPath();
    } catch (URISyntaxException e) {
      throw unreadable(new IOException(e));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private static TaorunException unreadable(IOException cause) {
    return new TaorunException("Cannot read taorun's own jars: " + IoErrors.describe(cause), cause);
  }

  private static List<String> librariesOf(Path home) throws IOException {
    String list = "";
    if (Files.isDirectory(home)) {
      list =
          Files.exists(home.resolve(LIBRARY_LIST))
              ? Files.readString(home.resolve(LIBRARY_LIST))
              : "";
    } else {
      try (ZipFile jar = new ZipFile(home.toFile())) {
        ZipEntry entry = jar.getEntry(LIBRARY_LIST);
        list = entry == null ? "" : new String(jar.getInputStream(entry).readAllBytes(), UTF_8);
      }
    }
    return Pattern.compile("[^/\\\\:;\\s]+\\.jar")
        .matcher(list)
        .results()
        .map(MatchResult::group)
        .toList();
  }

  /**
   * Finds the jars on the class path, on the module path and beside {@code home}, by their names
   * without versions. The first jar of each name wins.
   */
  private static Map<String, Path> candidates(Path home) throws IOException {
    String paths =
        String.join(
            File.pathSeparator,
            System.getProperty("java.class.path", ""),
            System.getProperty("jdk.module.path", ""),
            String.valueOf(home.getParent()));
    Map<String, Path> jars = new HashMap<>();
    for (String text : paths.split(File.pathSeparator, -1)) {
      Path element = Path.of(text);
      if (text.isEmpty() || !Files.exists(element)) {
        continue;
      }
      try (Stream<Path> files = Files.walk(element.toRealPath(), 1)) {
        files
            .sorted()
            .forEach(jar -> jars.putIfAbsent(artifactOf(String.valueOf(jar.getFileName())), jar));
      }
    }
    return jars;
  }

  private static String artifactOf(String fileName) {
    return VERSION.matcher(fileName).replaceFirst(".jar");
  }
}
