package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Optional;

/**
 * What a runner does with restored outputs, so that an action can start again on them.
 *
 * @param products the files that the command refuses to overwrite, as paths in the scratch folder
 */
public record ActionPlan(Optional<CheckpointSearch> search, List<String> products) {
  public static final ActionPlan NONE = new ActionPlan(Optional.empty(), List.of());

  /**
   * The file in the scratch folder to which the runner writes the path of the checkpoint that it
   * found. The path is written as a JSON string, which is a valid string in YAML and in TOML too.
   */
  public static final String FOUND_CHECKPOINT = "own-checkpoint";

  /**
   * Where to look for the job's own newest checkpoint.
   *
   * @param sharded whether a checkpoint is a folder
   */
  public record CheckpointSearch(List<Folder> folders, boolean sharded) {
    public ModelKind kind() {
      return sharded ? ModelKind.TRAINING_FOLDER : ModelKind.TRAINING_STATE;
    }

    private Value encode() {
      return Fields.create()
          .putList("folders", folders, Folder::encode)
          .put("sharded", Value.of(sharded))
          .toValue();
    }

    private static CheckpointSearch decode(Value value) {
      Fields fields = Fields.of(value);
      return new CheckpointSearch(
          fields.list("folders", Folder::decode), Values.flag(fields.get("sharded")));
    }
  }

  /**
   * An output folder. The job sees it at {@code path}, and it lies at {@code place} in the scratch
   * folder.
   */
  public record Folder(String path, String place) {
    private Value encode() {
      return Fields.create().put("path", path).put("place", place).toValue();
    }

    private static Folder decode(Value value) {
      Fields fields = Fields.of(value);
      return new Folder(fields.text("path"), fields.text("place"));
    }
  }

  Value encode() {
    return Fields.create()
        .put("search", search.map(CheckpointSearch::encode).orElse(Value.ofNull()))
        .put("products", Value.ofTexts(products))
        .toValue();
  }

  static ActionPlan decode(Value value) {
    Fields fields = Fields.of(value);
    return new ActionPlan(
        fields.find("search").map(CheckpointSearch::decode), fields.list("products", Values::text));
  }
}
