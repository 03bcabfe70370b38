package dev.taorun.spi;

import dev.taorun.model.Target;
import java.nio.file.Path;

/** What core gives {@link Platform#open}. Core implements this. */
public interface PlatformContext extends PluginContext {
  /**
   * The context and namespace that the user asked for. The platform chooses any that is missing.
   */
  Target target();

  /** A folder under {@code TAORUN_HOME} that belongs to this platform. It may not exist yet. */
  Path stateDirectory();
}
