package dev.taorun.internal.plugin;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** What one facade knows of its caller. */
public record Settings(Map<String, String> environment, Path home, Consumer<String> notices) {
  @Override
  public String toString() {
    return "Settings[" + home + "]";
  }
}
