package dev.taorun;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The folders in which programs are looked for. Java's own search uses the {@code PATH} of this
 * process, which is not the one that an embedding program may have given to the facade.
 *
 * @since 0.2.0
 */
public record SearchPath(List<Path> folders) {
  /** The {@code PATH} of this environment. An empty entry does not stand for the current folder. */
  public static SearchPath of(Map<String, String> environment) {
    String[] entries = environment.getOrDefault("PATH", "").split(File.pathSeparator, -1);
    return new SearchPath(
        Stream.of(entries).filter(entry -> !entry.isEmpty()).map(Path::of).toList());
  }

  /** The first executable file with this name, or with this name and {@code .exe}. */
  public Optional<Path> find(String name) {
    return folders.stream()
        .flatMap(folder -> Stream.of(folder.resolve(name), folder.resolve(name + ".exe")))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }
}
