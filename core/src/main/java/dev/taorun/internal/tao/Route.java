package dev.taorun.internal.tao;

import java.util.Optional;

/** Where an output of an action is written, by what the spec says of it. */
public sealed interface Route {
  /**
   * To a place that taorun chooses.
   *
   * @param name its name in the results
   * @param uri where it is stored instead, as the spec gives it
   */
  record Own(String name, Optional<String> uri) implements Route {}

  /** To the absolute path that the spec gives. */
  record AtPath(String path) implements Route {}

  /** To a folder of this name within another output, which the spec is then told. */
  record Subfolder(Route owner, String name) implements Route {}

  /**
   * Somewhere within another output, from which the spec builds it, as in {@code
   * ${results_dir}/model.onnx}. TAO appends the action's name to {@code results_dir} before it
   * reads such a value, so only the last name is certain.
   */
  record Within(Route owner, String name) implements Route {}

  /** To a path that only the command can work out, as from its environment. */
  record Unknown() implements Route {}
}
