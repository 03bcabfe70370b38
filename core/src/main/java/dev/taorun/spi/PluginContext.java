package dev.taorun.spi;

import java.util.Map;
import java.util.Optional;

/** What core gives a plugin that it opens. Core implements this. */
public interface PluginContext {
  /** The caller's environment variables. Always use these instead of {@link System#getenv}. */
  Map<String, String> environment();

  /** The value of a variable, unless it is unset or empty. */
  default Optional<String> variable(String name) {
    return Optional.ofNullable(environment().get(name)).filter(value -> !value.isEmpty());
  }

  /** Tells the user something that does not stop the call. */
  void notice(String message);
}
