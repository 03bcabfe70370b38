package dev.taorun.internal.text;

import static java.util.Comparator.comparing;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** Finds what a misspelt word was meant to be. */
public final class Suggestions {
  private static final int MAX_COMPARED_LENGTH = 64;

  private Suggestions() {}

  /** Returns the error message for an unknown key, which suggests the nearest known one. */
  public static String unknownKey(String key, Collection<String> known) {
    String typed =
        key.substring(0, Math.min(key.length(), MAX_COMPARED_LENGTH)).toLowerCase(Locale.ROOT);
    return known.stream()
        .min(
            comparing((String candidate) -> !candidate.contains(typed))
                .thenComparingInt(candidate -> distance(typed, candidate)))
        .map(nearest -> "unknown key; did you mean '" + nearest + "'?")
        .orElse("unknown key; none is expected here");
  }

  /**
   * Scores how far apart two words are, so that {@code gpus} is nearest to {@code gpu_count}.
   * People tend to shorten keys and to get their beginnings right, so a missing letter costs little
   * and a shared prefix counts in favour.
   */
  private static int distance(String typed, String candidate) {
    int[] common = new int[candidate.length() + 1];
    for (int i = 0; i < typed.length(); i++) {
      int diagonal = 0;
      for (int j = 1; j <= candidate.length(); j++) {
        int above = common[j];
        common[j] =
            typed.charAt(i) == candidate.charAt(j - 1)
                ? diagonal + 1
                : Math.max(above, common[j - 1]);
        diagonal = above;
      }
    }
    int shared = common[candidate.length()];
    int wrongLetters = typed.length() - shared;
    int missingLetters = candidate.length() - shared;
    int mismatch = Arrays.mismatch(typed.toCharArray(), candidate.toCharArray());
    return 6 * wrongLetters + missingLetters - 2 * (mismatch < 0 ? typed.length() : mismatch);
  }
}
