package dev.taorun.internal.protocol;

import dev.taorun.internal.transfer.FileNames;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Classifies and splits paths such as {@code results/ckpt/last.pt}, which start with an output's
 * name.
 */
public final class OutputPaths {
  private static final Pattern CHECKPOINT_WORD =
      Pattern.compile("(?i)shard|ckpt|checkpoint|\\.metadata\\z");
  private static final Pattern LOG = Pattern.compile("\\.(log|out|err|jsonl)\\z|tfevents");
  private static final Pattern TEXT = Pattern.compile("\\.(txt|csv|tsv)\\z");
  private static final Pattern DUMP =
      Pattern.compile("\\.(bin|pkl|pickle|joblib|npy|npz|h5|keras|msgpack)\\z");
  private static final Pattern SAVE_FOLDER =
      Pattern.compile("(?i)(checkpoint|ckpt|step|iter|epoch)[^/]*\\d[^/]*\\z");
  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private OutputPaths() {}

  /**
   * Whether the file's name, or the name of a folder above it within the output, marks it as part
   * of a checkpoint.
   */
  public static boolean isCheckpoint(String path) {
    return !isLog(path)
        && (CheckpointNames.isModelFile(path)
            || CHECKPOINT_WORD.matcher(path.substring(path.indexOf('/') + 1)).find());
  }

  /**
   * Whether the file's own name marks it as a checkpoint. Unlike {@link #isCheckpoint} this ignores
   * the folders, because programs keep other files in their checkpoint folders too.
   */
  public static boolean hasCheckpointName(String path) {
    return isCheckpoint(nameOf(path));
  }

  /**
   * Whether the file has an extension such as {@code .pkl} or {@code .npy}, whose data is useless
   * unless it is whole.
   */
  public static boolean isDump(String path) {
    return DUMP.matcher(path).find();
  }

  /**
   * Returns the nearest folder above the path that is named after one save, such as {@code
   * step_200}.
   */
  public static Optional<String> saveFolderOf(String path) {
    return upFrom(folderOf(path))
        .filter(folder -> !folderOf(folder).isEmpty() && SAVE_FOLDER.matcher(folder).find())
        .findFirst();
  }

  public static boolean isWithin(String path, String folder) {
    return (path + "/").startsWith(folder + "/");
  }

  public static boolean isLog(String path) {
    String name = nameOf(path);
    return LOG.matcher(name).find()
        || (TEXT.matcher(name).find() && !CHECKPOINT_WORD.matcher(name).find());
  }

  /**
   * Masks the numbers in a path, so that all shards and steps give the same result. For example,
   * {@code step_200/shard1} becomes {@code step_#/shard#}.
   */
  public static String shapeOf(String path) {
    return NUMBER.matcher(path).replaceAll("#");
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Returns the parent folder, or the empty string if the path is an output itself. */
  public static String folderOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /** Returns the path, followed by each folder above it. */
  public static Stream<String> upFrom(String path) {
    return Stream.iterate(path, found -> !found.isEmpty(), OutputPaths::folderOf);
  }

  public static String resolveLink(String link, String target) {
    return FileNames.name(FileNames.path(link).resolveSibling(FileNames.path(target)).normalize());
  }
}
