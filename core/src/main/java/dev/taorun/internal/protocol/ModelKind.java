package dev.taorun.internal.protocol;

/** What a key of a spec wants from among a job's outputs. {@link ModelFiles} finds it. */
public enum ModelKind {
  /** The newest checkpoint that holds a training's whole state, and never weights alone. */
  TRAINING_STATE,

  /** The same, for a trainer that saves its state as a folder of shards. */
  TRAINING_FOLDER,

  /** The newest whole checkpoint, else any other. */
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
