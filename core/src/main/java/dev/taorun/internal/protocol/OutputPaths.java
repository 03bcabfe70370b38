package dev.taorun.internal.protocol;

import dev.taorun.internal.transfer.FileNames;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works on paths such as {@code results/ckpt/last.pt}, which start with an output's name. */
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

  /** Whether its name, or that of a folder within the output, says that it is part of a save. */
  public static boolean isCheckpoint(String path) {
    return !isLog(path)
        && (CheckpointNames.isModelFile(path)
            || CHECKPOINT_WORD.matcher(path.substring(path.indexOf('/') + 1)).find());
  }

  /** As {@link #isCheckpoint}, by its own name alone: programs keep other files in such folders. */
  public static boolean hasCheckpointName(String path) {
    return isCheckpoint(nameOf(path));
  }

  /** Whether its extension is that of data which is of no use unless it is whole. */
  public static boolean isDump(String path) {
    return DUMP.matcher(path).find();
  }

  /** The nearest folder above it that is named after one save, as {@code step_200} is. */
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

  /** The path with its numbers masked, which is the same for all shards and steps of a save. */
  public static String shapeOf(String path) {
    return NUMBER.matcher(path).replaceAll("#");
  }

  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Empty for an output itself. */
  public static String folderOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  /** The path, and then each folder above it. */
  public static Stream<String> upFrom(String path) {
    return Stream.iterate(path, found -> !found.isEmpty(), OutputPaths::folderOf);
  }

  public static String resolveLink(String link, String target) {
    return FileNames.name(FileNames.path(link).resolveSibling(FileNames.path(target)).normalize());
  }
}
