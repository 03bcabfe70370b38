package dev.taorun.internal.protocol;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which inputs of a spec are unpacked, and where to. */
public final class Tarballs {
  private static final Pattern SUFFIX = Pattern.compile("(?<=[^/])\\.(tar|tar\\.gz|tgz)$");

  private Tarballs() {}

  /**
   * {@code x.tar.gz} is unpacked into its sibling {@code x}. Empty if the name is not an archive's.
   */
  public static Optional<String> folderOf(String name) {
    Matcher suffix = SUFFIX.matcher(name);
    // PyTorch checkpoints are often called .pth.tar, and are no archives.
    return suffix.find() && !name.endsWith(".pth.tar")
        ? Optional.of(name.substring(0, suffix.start()))
        : Optional.empty();
  }
}
