package dev.taorun.internal.submit;

import dev.taorun.model.JobId;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;

/** Makes job ids from the names that people give. */
public final class JobIds {
  /** Leaves room in a 63-character host name for a dash and any rank. */
  static final int MAX_LENGTH = 56;

  private static final int SUFFIX_LENGTH = 5;

  /** There are no vowels, so that no word appears by chance, and no characters that look alike. */
  private static final String SUFFIX_LETTERS = "bcdfghjkmnpqrstvwxz23456789";

  /** A group's id leaves room for its members' names, and its suffix tells it from a job's. */
  private static final int MAX_GROUP_LENGTH = 26;

  private static final int GROUP_SUFFIX_LENGTH = 7;

  private JobIds() {}

  /** Makes a group's id, which is the same on every machine for the same hexadecimal key. */
  public static JobId forGroup(String name, String hexadecimalKey) {
    return withSuffix(name, GROUP_SUFFIX_LENGTH, MAX_GROUP_LENGTH, seededBy(hexadecimalKey));
  }

  /** Lets a command about a plain job skip the search for a group. */
  public static boolean mayBeOfGroup(JobId id) {
    return id.value().matches(".+-[" + SUFFIX_LETTERS + "]{" + GROUP_SUFFIX_LENGTH + "}");
  }

  public static JobId ofMember(JobId group, String member) {
    if (member.length() >= MAX_LENGTH - MAX_GROUP_LENGTH) {
      throw new IllegalArgumentException("the member's name '" + member + "' is too long");
    }
    return new JobId(group + "-" + member);
  }

  private static Random seededBy(String hexadecimalKey) {
    return new Random(HexFormat.fromHexDigitsToLong(hexadecimalKey, 0, 16));
  }

  /**
   * Makes an id from a name and a random suffix. The id is a valid DNS label that starts with a
   * letter, because platforms use it in host names.
   */
  static JobId generate(String name, Random random) {
    return withSuffix(name, SUFFIX_LENGTH, MAX_LENGTH, random);
  }

  /**
   * Makes an id that is the same for the same idempotency key on every machine. Its suffix is
   * longer, because another one cannot be drawn after a clash.
   */
  static JobId forKey(String name, String hexadecimalKey) {
    return withSuffix(name, 2 * SUFFIX_LENGTH, MAX_LENGTH, seededBy(hexadecimalKey));
  }

  private static JobId withSuffix(String name, int suffixLength, int maxLength, Random random) {
    String stem =
        Normalizer.normalize(name, Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-");
    if (!stem.matches("-?[a-z].*")) {
      stem = ("job-" + stem).replace("--", "-");
    }
    stem = stem.replaceFirst("^-", "");
    stem = stem.substring(0, Math.min(stem.length(), maxLength - suffixLength - 1));
    StringBuilder id = new StringBuilder(stem.endsWith("-") ? stem : stem + "-");
    for (int i = 0; i < suffixLength; i++) {
      id.append(SUFFIX_LETTERS.charAt(random.nextInt(SUFFIX_LETTERS.length())));
    }
    return new JobId(id.toString());
  }
}
