package dev.taorun.internal.protocol;

import java.util.regex.Pattern;

/** Knows the file extensions that trainers and exporters give to checkpoints and models. */
public final class CheckpointNames {
  // Each of these is a regular expression for the extensions of one kind of file, with the dot.
  static final String TRAINING_STATE = "\\.(pth|pth\\.tar|pt|ckpt|tlt|hdf5)";
  static final String SAFETENSORS = "\\.safetensors";
  static final String ONNX = "\\.onnx";
  static final String ENGINE = "\\.(engine|trt)";

  private static final Pattern STATE_FILE = endingIn(TRAINING_STATE);
  private static final Pattern MODEL_FILE =
      endingIn(TRAINING_STATE, SAFETENSORS, ONNX, ENGINE, "\\.(etlt|distcp)");

  private CheckpointNames() {}

  /** Whether the name or path, such as {@code last.ckpt}, is one that training can resume from. */
  public static boolean isTrainingState(String name) {
    return STATE_FILE.matcher(name).find();
  }

  /** Whether the name or path has the extension of any checkpoint or exported model. */
  public static boolean isModelFile(String name) {
    return MODEL_FILE.matcher(name).find();
  }

  private static Pattern endingIn(String... extensions) {
    return Pattern.compile("(" + String.join("|", extensions) + ")\\z");
  }
}
