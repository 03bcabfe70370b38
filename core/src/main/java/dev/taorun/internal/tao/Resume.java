package dev.taorun.internal.tao;

import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How a training action is told to continue from a checkpoint.
 *
 * @param key the key that takes the checkpoint's path
 * @param sharded whether a checkpoint is a folder
 * @param weightKeys the keys that take the weights from which a new training starts
 */
public record Resume(String key, boolean sharded, List<String> weightKeys) {
  /** Every network of TAO inherits this key, whether or not its skill says so. */
  private static final String USUAL_KEY = "train.resume_training_checkpoint_path";

  private static final String USUAL_WEIGHT_KEY = "train.pretrained_checkpoint";

  private static final Pattern TRAINING_COMMAND =
      Pattern.compile("\\s(train|retrain|distill)\\s+-e\\s");

  /** Returns TAO's usual way to resume, if the command is one of TAO's training commands. */
  static Optional<Resume> byConvention(String command) {
    return TRAINING_COMMAND.matcher(command).find()
        ? Optional.of(new Resume(USUAL_KEY, false, List.of(USUAL_WEIGHT_KEY)))
        : Optional.empty();
  }

  /** The checkpoint that the spec names itself, if it does. */
  public Optional<String> checkpointIn(Value spec) {
    return SpecTree.text(spec, key).filter(text -> !Placeholders.isBlank(text));
  }

  /**
   * Changes the spec to continue from this checkpoint. Some trainers, such as those built on
   * MMEngine, have a {@code resume} switch beside the key. They resume only when it is on, and then
   * read the checkpoint from the key for their starting weights, so both are set too.
   */
  public Value.Mapping from(String checkpoint, Value.Mapping spec) {
    Value.Mapping resumed = SpecTree.set(spec, key, Value.of(checkpoint));
    String switchKey = key.substring(0, key.lastIndexOf('.') + 1) + "resume";
    if (SpecTree.get(resumed, switchKey).orElse(null) instanceof Value.Scalar setting
        && setting.type() == Value.Type.BOOLEAN) {
      resumed = SpecTree.set(resumed, switchKey, Value.of(true));
      for (String weightKey : weightKeys) {
        if (SpecTree.has(spec, weightKey)) {
          resumed = SpecTree.set(resumed, weightKey, Value.of(checkpoint));
        }
      }
    }
    return resumed;
  }
}
