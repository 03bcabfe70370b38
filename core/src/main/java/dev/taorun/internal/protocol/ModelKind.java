package dev.taorun.internal.protocol;

/**
 * The kinds of model that a key in a spec can ask for from a job's outputs. {@link ModelFiles}
 * finds them.
 */
public enum ModelKind {
  /** The newest checkpoint that holds a training's whole state, and never weights alone. */
  TRAINING_STATE,

  /** The newest training state of a trainer that saves it as a folder of shards. */
  TRAINING_FOLDER,

  /**
   * The newest checkpoint with the whole training state, or else the newest checkpoint of any kind.
   */
  CHECKPOINT,

  /** The best weights, else the newest student's, else as {@link #CHECKPOINT}. */
  WEIGHTS,

  /** The best weights, else the newest teacher's, else as {@link #CHECKPOINT}. */
  TEACHER_WEIGHTS,

  /** A pruned graph, else as {@link #CHECKPOINT}. */
  PRUNED,

  /** The best folder of safetensors files, else the newest. */
  MODEL_FOLDER,

  ONNX,
  ENGINE;

  public boolean isFolder() {
    return this == TRAINING_FOLDER || this == MODEL_FOLDER;
  }
}
