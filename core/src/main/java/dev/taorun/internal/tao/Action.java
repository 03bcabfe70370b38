package dev.taorun.internal.tao;

import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What core needs to know of a named action, in no bank's terms. Keys are those of its spec.
 *
 * @param skill the name of the skill that it belongs to
 * @param template what the spec starts from, given the user's part of it; empty for an action that
 *     takes none
 * @param arguments for an action that takes its values as flags: each flag's template
 * @param fromParent the keys that a parent's results can fill, and what each of them wants
 * @param resume present if the action trains, and can continue from a checkpoint
 */
public record Action(
    String name,
    String skill,
    Optional<String> image,
    String command,
    String specFormat,
    Function<Value, Optional<Value>> template,
    Map<String, String> arguments,
    List<Input> inputs,
    List<Output> outputs,
    Map<String, ModelKind> fromParent,
    Optional<Resume> resume,
    Map<String, String> shorthands,
    Optional<String> gpuKey,
    Optional<String> nodeKey,
    List<String> credentials) {

  /**
   * A declared input.
   *
   * @param annotationKey the input that names the files to fetch of this one, if only some are
   * @param selectionKeys the JSON keys under which it names them
   * @param containerPath where the command must find it, if that is fixed
   * @param unpackInPlace whether an archive within it fills the folder that it lies in
   */
  public record Input(
      String key,
      boolean required,
      Optional<String> annotationKey,
      List<String> selectionKeys,
      Optional<String> containerPath,
      boolean unpackInPlace) {}

  /**
   * An output.
   *
   * @param extension that of a file, unless the spec gives another; empty for a folder
   */
  public record Output(String key, String extension, Role role) {
    /** The extension of a file whose format the bank does not tell. */
    public static final String UNKNOWN_EXTENSION = ".out";

    /** What it is to the action. */
    public enum Role {
      /** The action exists to write it. */
      PRODUCT,
      /** The action may write it. */
      BY_PRODUCT,
      /** The action reads it if it is given one, and may write it otherwise. */
      CACHE
    }

    public static Output folder(String key) {
      return new Output(key, "", Role.PRODUCT);
    }

    public boolean isFolder() {
      return extension.isEmpty();
    }
  }

  /** A job's own command, with a spec and nothing declared. */
  public static Action plain(String command) {
    return new Action(
        "",
        "",
        Optional.empty(),
        command,
        "yaml",
        given -> Optional.empty(),
        Map.of(),
        List.of(),
        List.of(),
        Map.of(),
        Resume.byConvention(command),
        Map.of(),
        Optional.empty(),
        Optional.empty(),
        List.of());
  }

  public boolean isPlain() {
    return name.isEmpty();
  }

  public Action named(String otherName) {
    return new Action(
        otherName,
        skill,
        image,
        command,
        specFormat,
        template,
        arguments,
        inputs,
        outputs,
        fromParent,
        resume,
        shorthands,
        gpuKey,
        nodeKey,
        credentials);
  }

  /** The declaration that covers a key. One for a list's first item covers the others too. */
  public Optional<Input> inputAt(String key) {
    return inputs.stream()
        .filter(input -> SpecKeys.withoutIndexes(input.key()).equals(SpecKeys.withoutIndexes(key)))
        .findFirst();
  }

  /** How this spec resumes. A job's own command may refuse a key that its spec does not have. */
  public Optional<Resume> resumeOf(Value spec) {
    return resume.filter(found -> !isPlain() || SpecTree.has(spec, found.key()));
  }
}
