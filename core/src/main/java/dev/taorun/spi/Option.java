package dev.taorun.spi;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** One key of a plugin's block under {@code options}: its name, its meaning and how to read it. */
public final class Option<T> {
  private final String name;
  private final String description;
  private final Function<Value, T> parser;

  private Option(String name, String description, Function<Value, T> parser) {
    this.name = name;
    this.description = description;
    this.parser = parser;
  }

  /**
   * Creates an option. For an invalid value, the parser must throw {@link IllegalArgumentException}
   * with a message that says how to fix it.
   */
  public static <T> Option<T> of(String name, String description, Function<Value, T> parser) {
    return new Option<>(name, description, parser);
  }

  public static Option<String> text(String name, String description) {
    return of(name, description, Values::text);
  }

  public static Option<Boolean> flag(String name, String description) {
    return of(name, description, Values::flag);
  }

  /** A length of time such as {@code 90s} or {@code 1h30m}. */
  public static Option<Duration> duration(String name, String description) {
    return of(name, description, Values::duration);
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  /**
   * Reads the value that a job gives this option of the plugin. It never fails on a validated job.
   */
  public Optional<T> read(JobSpec job, String pluginId) {
    return job.options().getOrDefault(pluginId, Value.emptyMapping()).get(name).map(parser);
  }
}
