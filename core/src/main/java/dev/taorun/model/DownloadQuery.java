package dev.taorun.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * Which of a job's results to download. Immutable.
 *
 * @since 0.2.0
 */
public final class DownloadQuery {
  private final List<String> globs;
  private final boolean latest;
  private final boolean merged;

  private DownloadQuery(List<String> globs, boolean latest, boolean merged) {
    this.globs = globs;
    this.latest = latest;
    this.merged = merged;
  }

  /** Every stored file, with a folder of its own for each rank above 0. */
  public static DownloadQuery all() {
    return new DownloadQuery(List.of(), false, false);
  }

  /**
   * Adds a pattern, such as {@code *.pth} or {@code results/logs/**}. Once there is one, only the
   * files that match one are downloaded. A pattern may match a file or a folder around it, by its
   * whole path or by the end of that.
   */
  public DownloadQuery withGlob(String glob) {
    return new DownloadQuery(
        Stream.concat(globs.stream(), Stream.of(glob)).toList(), latest, merged);
  }

  /**
   * Sets whether to download only the newest checkpoint, which is the one that a child job gets.
   */
  public DownloadQuery withLatest(boolean latest) {
    return new DownloadQuery(globs, latest, merged);
  }

  /** Sets whether to lay the files of all ranks into one tree, as a resume would get them. */
  public DownloadQuery withMerged(boolean merged) {
    return new DownloadQuery(globs, latest, merged);
  }

  public List<String> globs() {
    return globs;
  }

  public boolean latest() {
    return latest;
  }

  public boolean merged() {
    return merged;
  }
}
