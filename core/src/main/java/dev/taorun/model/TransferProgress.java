package dev.taorun.model;

import java.util.List;
import java.util.Locale;

/** How far a transfer of files has come. */
public record TransferProgress(long files, long totalFiles, long bytes, long totalBytes) {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  /** Formats a size like {@code 1.5 GiB}. */
  public static String formatBytes(long bytes) {
    int unit = Math.min(UNITS.size() - 1, Math.max(0, 63 - Long.numberOfLeadingZeros(bytes)) / 10);
    return unit == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), UNITS.get(unit));
  }

  /**
   * Formats a finished transfer like {@code 3 files, 1.5 GiB}, and an unfinished one like {@code 1
   * of 3 files, 2 B of 1.5 GiB}.
   */
  @Override
  public String toString() {
    boolean done = files == totalFiles;
    return (done ? "" : files + " of ")
        + totalFiles
        + (totalFiles == 1 ? " file, " : " files, ")
        + (done ? "" : formatBytes(bytes) + " of ")
        + formatBytes(totalBytes);
  }
}
