package dev.taorun.internal.protocol;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A path as a job writes it, and its place in the scratch folder that the runner shares. */
public record JobPath(String text) {
  /** Mirrors the container's root, so that paths which nest in the job nest here too. */
  private static final String MOUNTED = "root";

  private static final int MAX_LENGTH = 4096;

  /** Throws {@link IllegalArgumentException} for a path that cannot be an input or output. */
  public JobPath {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a path is over Linux's limit of " + MAX_LENGTH + " characters");
    }
    List<String> segments = segmentsOf(text);
    if (segments.isEmpty()
        || segments.contains("..")
        || text.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "'" + text + "' must name a file or folder, without '..' or control characters");
    }
    if (text.contains("://")) {
      throw new IllegalArgumentException(
          "'" + text + "' is a URI; the job's path comes first, as in {/data: s3://bucket/key}");
    }
  }

  /** Whether it lies outside the working folder. Without containers, no path does. */
  public boolean isAbsoluteIn(boolean containers) {
    return containers && text.startsWith("/");
  }

  public String relative() {
    return String.join("/", segmentsOf(text));
  }

  public String baseName() {
    return relative().substring(relative().lastIndexOf('/') + 1);
  }

  public String placeIn(boolean containers) {
    return (isAbsoluteIn(containers) ? MOUNTED : RunnerPlan.WORK) + "/" + relative();
  }

  /** What can be told without looking: a folder ends with a slash, or has no extension. */
  public static boolean looksLikeFolder(String path) {
    return path.substring(path.lastIndexOf('/') + 1).lastIndexOf('.') <= 0;
  }

  public static boolean isWithin(String place, String folderPlace) {
    return place.startsWith(folderPlace + "/");
  }

  /** The folders that a place lies within: {@code a} and {@code a/b} for {@code a/b/c}. */
  public static Stream<String> foldersAround(String place) {
    return IntStream.range(0, place.length())
        .filter(index -> place.charAt(index) == '/')
        .mapToObj(index -> place.substring(0, index));
  }

  private static List<String> segmentsOf(String text) {
    return Stream.of(text.split("/"))
        .filter(segment -> !segment.isEmpty() && !segment.equals("."))
        .toList();
  }
}
