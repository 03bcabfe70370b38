package dev.taorun.model;

import java.util.Locale;
import java.util.stream.Stream;

/**
 * Whose files a rank gets back in a retry or a resume.
 *
 * @since 0.2.0
 */
public enum Restore {
  /** Every rank gets the files of all ranks, as if they had shared a disk. */
  MERGED,
  /** A rank gets its own files, plus rank 0's at the paths where it has none. */
  OWN,
  /** Every rank gets only rank 0's files. */
  RANK0;

  /** Throws {@link IllegalArgumentException} unless the word is one that a job file takes. */
  public static Restore parse(String word) {
    return Stream.of(values())
        .filter(restore -> restore.toString().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException("must be merged, own or rank0, not '" + word + "'"));
  }

  /** The word that a job file uses for this value. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
