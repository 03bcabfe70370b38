package dev.taorun.internal.protocol;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides which inputs of a spec are unpacked, and into which folder. */
public final class Tarballs {
  private static final Pattern SUFFIX = Pattern.compile("(?<=[^/])\\.(tar|tar\\.gz|tgz)$");

  private Tarballs() {}

  /**
   * Returns the folder that an archive is unpacked into, such as {@code x} for {@code x.tar.gz}.
   * The result is empty if the name is not an archive's.
   */
  public static Optional<String> folderOf(String name) {
    Matcher suffix = SUFFIX.matcher(name);
    // PyTorch checkpoints are often named .pth.tar, although they are not tar archives.
    return suffix.find() && !name.endsWith(".pth.tar")
        ? Optional.of(name.substring(0, suffix.start()))
        : Optional.empty();
  }
}
