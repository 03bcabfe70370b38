package dev.taorun.spi;

import java.util.Locale;

/**
 * Reads the amounts of a validated job, which are written as on Kubernetes.
 *
 * @since 0.2.0
 */
public final class Quantities {
  private static final String PREFIXES = "KMGTP";

  private Quantities() {}

  /** Reads a size such as {@code 512Mi} or {@code 1.5G}, and rounds it up. */
  public static long bytes(String size) {
    String unit = size.replaceFirst("^[\\d.]+", "").toUpperCase(Locale.ROOT);
    int power = unit.isEmpty() ? 0 : PREFIXES.indexOf(unit.charAt(0)) + 1;
    double number = Double.parseDouble(size.substring(0, size.length() - unit.length()));
    return (long) Math.ceil(number * Math.pow(unit.endsWith("I") ? 1024 : 1000, power));
  }

  /** Reads a number of cores such as {@code 4} or {@code 500m}. */
  public static double cores(String cpu) {
    return cpu.endsWith("m")
        ? Long.parseLong(cpu.replace("m", "")) / 1000.0
        : Double.parseDouble(cpu);
  }
}
