package dev.taorun.internal.tao;

import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Describes a named action, independently of the skill bank's file formats. A "key" here is a key
 * of the action's spec.
 *
 * @param skill the name of the skill that it belongs to
 * @param template gives the spec's template from the user's part of the spec. Its result is empty
 *     for an action that takes no spec
 * @param arguments for an action that takes its values as flags: each flag's template
 * @param fromParent the keys that a parent's results can fill, and the kind of model that each one
 *     needs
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
   * @param annotationKey the input that lists which of this input's files to fetch, if only some
   *     are needed
   * @param selectionKeys the JSON keys under which that annotation lists the files
   * @param containerPath where the command must find it, if that is fixed
   * @param unpackInPlace whether an archive within it is unpacked into the folder that holds the
   *     archive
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
   * @param extension the file's extension, unless the spec gives another. It is empty for a folder
   */
  public record Output(String key, String extension, Role role) {
    /** The extension of a file whose format the bank does not state. */
    public static final String UNKNOWN_EXTENSION = ".out";

    /** How the action uses an output. */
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

  /** Creates the action of a job that has its own command, and so declares no inputs or outputs. */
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

  /** Returns the spec with this value in each key that holds the number of nodes. */
  public Value.Mapping withNodes(Value.Mapping spec, Value nodes) {
    Stream<String> ofSections =
        Stream.concat(Stream.of("train"), SpecKeys.sectionsOf(command).stream())
            .map(section -> section + ".num_nodes");
    Value.Mapping sized = spec;
    for (String key : Stream.concat(ofSections, nodeKey.stream()).toList()) {
      if (SpecTree.has(spec, key)) {
        sized = SpecTree.set(sized, key, nodes);
      }
    }
    return sized;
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

  /**
   * Finds the declared input for a key. An input that is declared for a list's first item covers
   * the other items too.
   */
  public Optional<Input> inputAt(String key) {
    return inputs.stream()
        .filter(input -> SpecKeys.withoutIndexes(input.key()).equals(SpecKeys.withoutIndexes(key)))
        .findFirst();
  }

  /**
   * Returns how to resume with this spec. A job's own command is resumed only if its spec already
   * has the key, because the command may refuse an unknown one.
   */
  public Optional<Resume> resumeOf(Value spec) {
    return resume.filter(found -> !isPlain() || SpecTree.has(spec, found.key()));
  }
}
