package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Loads the classes of a first transfer on a second thread, ahead of the thread that needs them. A
 * runner can have no class archive, because it does not know its Java until it starts. The script
 * {@code cli/list-classes} writes the list.
 */
final class ClassPreloader {
  private ClassPreloader() {}

  static void start() {
    Parallel.daemon("preloading", () -> names().forEach(ClassPreloader::load));
  }

  static List<String> names() {
    try (InputStream list =
        requireNonNull(ClassPreloader.class.getResourceAsStream("first-classes.list"))) {
      return new String(list.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Asking for its fields has the class verified too. It is not initialized, so none of its code
   * runs.
   */
  @SuppressWarnings("ReturnValueIgnored")
  private static void load(String name) {
    try {
      Class.forName(name, false, ClassPreloader.class.getClassLoader()).getFields();
    } catch (ClassNotFoundException | LinkageError e) {
      // This job uses another store, or this Java has other classes.
      return;
    }
  }
}
