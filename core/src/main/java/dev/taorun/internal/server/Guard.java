package dev.taorun.internal.server;

import dev.taorun.TaorunException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps the monitor's threads alive. They call plugins, listeners and receivers of notices, any of
 * which may throw, and nothing would restart a thread that died.
 */
record Guard(Consumer<String> notices) {
  /** Runs the step, and returns why it failed, if it did. */
  Optional<String> failureOf(Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (TaorunException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    } catch (RuntimeException | Error e) {
      return Optional.of(e.toString());
    }
  }

  void notice(String message) {
    failureOf(() -> notices.accept(message))
        .ifPresent(
            unused -> System.getLogger("dev.taorun").log(System.Logger.Level.WARNING, message));
  }
}
