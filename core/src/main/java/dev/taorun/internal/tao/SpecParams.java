package dev.taorun.internal.tao;

import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.internal.tao.Action.Output.Role;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Interprets one action's {@code spec_params}: which keys are outputs, which ones a parent fills,
 * and how the action resumes. Where a skill does not say, the key names that all of TAO's networks
 * share are used.
 *
 * @param resolvers maps each key to the bank's name for how it gets its value, such as {@code
 *     parent_model}
 * @param savesFolders whether the skill's checkpoints are folders
 * @param deliversTeacher whether the skill's teacher is its result, and not its student
 */
record SpecParams(
    String command, Map<String, String> resolvers, boolean savesFolders, boolean deliversTeacher) {
  static final String PARENT_FOLDER = "parent_model_folder";

  private static final String EXPORTED_MODEL = "export.onnx_file";
  private static final Set<String> USUAL_MODEL_KEYS =
      Set.of("checkpoint", "onnx_file", "trt_engine");

  /**
   * Maps a word to a file extension. The word is looked for in the bank's resolver for the output,
   * and in the output's key.
   */
  private static final List<Map.Entry<String, String>> EXTENSIONS =
      List.of(
          Map.entry("onnx", ".onnx"),
          Map.entry("cache", ".bin"),
          Map.entry("engine", ".engine"),
          Map.entry("pth", ".pth"),
          Map.entry("json", ".json"),
          Map.entry("_plot_", ".png"),
          Map.entry("result_file_pose", ".txt"),
          Map.entry("result_file_reid", ".json"));

  /**
   * All outputs.
   *
   * @param declared those that the action lists as outputs, and whether each is a file
   */
  List<Action.Output> outputs(Map<String, Boolean> declared) {
    Map<String, Boolean> all = new LinkedHashMap<>(declared);
    keysWith("output_dir"::equals).forEach(key -> all.putIfAbsent(key, false));
    keysWith(resolver -> resolver.startsWith("create_")).forEach(key -> all.putIfAbsent(key, true));
    if (command.matches("(?s).*\\sexport\\s+-e\\s.*") && !all.containsValue(true)) {
      all.put(EXPORTED_MODEL, true);
    }
    return all.entrySet().stream()
        .map(
            output ->
                output.getValue()
                    ? file(output.getKey(), declared.containsKey(output.getKey()))
                    : Action.Output.folder(output.getKey()))
        .toList();
  }

  /**
   * Returns the keys that a parent fills. A training action that takes nothing else from its parent
   * resumes from it.
   */
  Map<String, ModelKind> fromParent(List<Action.Input> inputs, List<Action.Output> outputs) {
    List<String> keys = keysWith(resolver -> resolver.startsWith("parent_model"));
    if (keys.isEmpty()) {
      keys =
          inputs.stream()
              .map(Action.Input::key)
              .filter(key -> USUAL_MODEL_KEYS.contains(SpecKeys.nameOf(key)))
              .filter(key -> outputs.stream().noneMatch(output -> output.key().equals(key)))
              .toList();
    }
    Map<String, ModelKind> kinds = new LinkedHashMap<>();
    keys.forEach(key -> kinds.put(key, kindFor(key)));
    if (kinds.isEmpty()) {
      ModelKind state = savesFolders ? ModelKind.TRAINING_FOLDER : ModelKind.CHECKPOINT;
      resume().ifPresent(resume -> kinds.put(resume.key(), state));
    }
    return kinds;
  }

  Optional<Resume> resume() {
    return keysWith("resume_model"::equals).stream()
        .findFirst()
        .or(() -> Resume.byConvention(command).map(Resume::key))
        .map(key -> new Resume(key, savesFolders, keysWith("ptm_if_no_resume_model"::equals)));
  }

  private Action.Output file(String key, boolean declared) {
    String words = resolvers.getOrDefault(key, "") + " " + SpecKeys.nameOf(key);
    String extension =
        EXTENSIONS.stream()
            .filter(known -> words.contains(known.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(Action.Output.UNKNOWN_EXTENSION);
    // Only an engine for INT8 needs a calibration cache.
    if (words.contains("cache")) {
      return new Action.Output(key, extension, declared ? Role.BY_PRODUCT : Role.CACHE);
    }
    // Some skills list a file of their export among the outputs of their training.
    String section = SpecKeys.sectionOf(key);
    boolean written = section.isEmpty() || SpecKeys.sectionsOf(command).contains(section);
    return new Action.Output(key, extension, written ? Role.PRODUCT : Role.BY_PRODUCT);
  }

  /**
   * Decides which kind of model a key needs. A key named {@code checkpoint} is evaluated, run,
   * exported or pruned, so it needs the model's best weights. Keys such as {@code
   * quantize.model_path} are loaded through the trainer, which needs a full training checkpoint.
   */
  private ModelKind kindFor(String key) {
    String name = SpecKeys.nameOf(key);
    if (PARENT_FOLDER.equals(resolvers.get(key))) {
      return ModelKind.MODEL_FOLDER;
    }
    if (name.contains("onnx")) {
      return ModelKind.ONNX;
    }
    if (name.contains("engine")) {
      return ModelKind.ENGINE;
    }
    if (name.contains("pruned")) {
      return ModelKind.PRUNED;
    }
    if (name.equals("checkpoint")) {
      return deliversTeacher ? ModelKind.TEACHER_WEIGHTS : ModelKind.WEIGHTS;
    }
    return ModelKind.CHECKPOINT;
  }

  private List<String> keysWith(Predicate<String> resolver) {
    return resolvers.entrySet().stream()
        .filter(entry -> resolver.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }
}
