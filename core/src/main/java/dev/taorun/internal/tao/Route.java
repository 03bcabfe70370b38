package dev.taorun.internal.tao;

import java.util.Optional;

/**
 * Says where an action writes one of its outputs, which depends on the spec's value for that
 * output.
 */
public sealed interface Route {
  /**
   * The output goes to a place that taorun chooses.
   *
   * @param name its name in the results
   * @param uri where it is stored instead, as the spec gives it
   */
  record Own(String name, Optional<String> uri) implements Route {}

  /** The output goes to the absolute path that the spec gives. */
  record AtPath(String path) implements Route {}

  /**
   * The output goes to a folder of this name within another output, and taorun writes that path
   * into the spec.
   */
  record Subfolder(Route owner, String name) implements Route {}

  /**
   * The spec builds the path from another output, as in {@code ${results_dir}/model.onnx}. TAO
   * appends the action's name to {@code results_dir} before it reads such a value, so only the last
   * part of the path is certain.
   */
  record Within(Route owner, String name) implements Route {}

  /** Only the command can work out the path, for example from its environment. */
  record Unknown() implements Route {}
}
