package dev.taorun.internal.spec;

import dev.taorun.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What core needs to know of a named action, in no bank's terms. Keys are those of its spec.
 *
 * @param template what the spec starts from, given the user's part of it; empty for an action that
 *     takes none
 * @param arguments for an action that takes its values as flags: each flag's template
 * @param fromParent the keys that a parent's results can fill
 * @param outputs each output's file extension, or an empty text for a folder
 */
public record Action(
    String name,
    Optional<String> image,
    String command,
    String specFormat,
    Function<Value, Optional<Value>> template,
    Map<String, String> arguments,
    List<Input> inputs,
    Map<String, String> outputs,
    List<String> fromParent,
    Map<String, String> shorthands,
    Optional<String> gpuKey,
    Optional<String> nodeKey,
    List<String> credentials) {

  /**
   * A declared input.
   *
   * @param annotationKey the input that names the files to fetch of this one, if only some are
   * @param selectionKeys the JSON keys under which it names them
   */
  public record Input(
      String key, boolean required, Optional<String> annotationKey, List<String> selectionKeys) {}

  /** A job's own command, with a spec and nothing declared. */
  public static Action plain(String command) {
    return new Action(
        "",
        Optional.empty(),
        command,
        "yaml",
        given -> Optional.empty(),
        Map.of(),
        List.of(),
        Map.of(),
        List.of(),
        Map.of(),
        Optional.empty(),
        Optional.empty(),
        List.of());
  }
}
