package dev.taorun.internal.protocol;

import java.util.List;

/** How core finds the runner, which it cannot depend on. The {@code runner} module provides it. */
public interface RunnerProgram {
  /** The variable that names the runner's image, in place of a stock Java image. */
  String IMAGE_VARIABLE = "TAORUN_RUNNER_IMAGE";

  /** The variable that names the runner's proxy, in place of the client's. */
  String PROXY_VARIABLE = "TAORUN_RUNNER_PROXY";

  /** The variable that lists the hosts which the runner reaches without its proxy. */
  String NO_PROXY_VARIABLE = "TAORUN_RUNNER_NO_PROXY";

  /** Where an image that already holds the runner has its jars. */
  String INSTALLED_JARS = "/opt/taorun/lib";

  /** Where such an image has the folders of its plugins. */
  String INSTALLED_PLUGINS = "/opt/taorun/plugins";

  /** Where a fetched bundle lies in the scratch folder. */
  String UNPACKED_BUNDLE = "runner/lib";

  /** The plugins' place in a bundle. */
  String BUNDLED_PLUGINS = "plugins";

  /** The secret variable that holds the URL of the runner's bundle. */
  String BUNDLE_URL_VARIABLE = "TAORUN_BUNDLE_URL";

  /**
   * The variable that holds the path of the bundle instead, where it lies in a folder of the
   * platform's.
   */
  String BUNDLE_FILE_VARIABLE = "TAORUN_BUNDLE_FILE";

  /** Starts the name of each variable whose value the runner must mask in the stored log. */
  String MASKED_PREFIX = "TAORUN_MASKED_";

  /** The secret variable by which the linked runners of one job recognize each other. */
  String LINK_SECRET_VARIABLE = "TAORUN_LINK_SECRET";

  /** Takes the paths of the plan, of the scratch folder, and of any plugins' folders. */
  Class<?> mainClass();

  /**
   * The class that fetches the runner. Takes the bundle's SHA-256, then the main class's name and
   * arguments.
   */
  Class<?> bootstrapClass();

  /** One class from each of the runner's jars that every job needs. */
  List<Class<?>> essentials();

  /** The top-level classes, beyond the JDK's, that the bootstrap needs. */
  List<Class<?>> bootstrapLibrary();
}
