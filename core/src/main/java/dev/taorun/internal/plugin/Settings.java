package dev.taorun.internal.plugin;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What one facade knows of its caller. */
public record Settings(Map<String, String> environment, Path home, Consumer<String> notices) {
  /** The value of a variable, unless it is unset or empty. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  @Override
  public String toString() {
    return "Settings[" + home + "]";
  }
}
