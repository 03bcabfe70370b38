package dev.taorun.spi;

import dev.taorun.model.JobSpec;
import java.util.Optional;

/** What {@code doctor} gives a plugin to check. Core implements this. */
public interface CheckRequest extends PluginContext {
  /** The validated job that the user means to run, if one was given. */
  Optional<JobSpec> job();
}
