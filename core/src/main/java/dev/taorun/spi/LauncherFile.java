package dev.taorun.spi;

/**
 * A file that a launcher places in every rank. Anyone who can read the job's description can read
 * it, and the rank may be unable to change it.
 *
 * @param path a relative path, with slashes
 * @since 0.2.0
 */
public record LauncherFile(String path, String text, boolean executable) {
  public LauncherFile {
    if (!path.matches("\\w[\\w.-]*(/\\w[\\w.-]*)*")) {
      throw new IllegalArgumentException("'" + path + "' is not a plain relative path");
    }
  }

  /** An executable bash script with this body. */
  public static LauncherFile script(String path, String bash) {
    return new LauncherFile(path, "#!/bin/bash\n" + bash, true);
  }
}
