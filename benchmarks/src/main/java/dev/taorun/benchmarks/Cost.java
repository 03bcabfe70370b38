package dev.taorun.benchmarks;

import static java.util.Comparator.comparing;

import dev.taorun.spi.Bash;
import java.util.Locale;
import java.util.stream.Stream;

/** A whole process's time, and its peak resident memory. */
record Cost(double seconds, long mebibytes) {
  private static final String METER =
      "import resource, subprocess, sys, time; start = time.time();"
          + " subprocess.run(sys.argv[1:], check=True, stdout=open('output', 'w'));"
          + " print(time.time() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)";

  /**
   * Returns the median of three runs. The preparation runs before each, and is not timed. The
   * command's output is left in the file {@code output}.
   */
  static Cost of(Lab lab, String preparation, String command) {
    return Stream.generate(
            () ->
                lab.sh(preparation + "\npython -c " + Bash.quote(METER) + " " + command)
                    .split(" ", 2))
        .limit(3)
        .map(words -> new Cost(Double.parseDouble(words[0]), Long.parseLong(words[1])))
        .sorted(comparing(Cost::seconds))
        .toList()
        .get(1);
  }

  String growthFrom(Cost tenth) {
    return String.format(
        Locale.ROOT,
        "time x %.1f (%.2f s to %.2f s), memory x %.1f (%d to %d MiB)",
        seconds / tenth.seconds,
        tenth.seconds,
        seconds,
        (double) mebibytes / tenth.mebibytes,
        tenth.mebibytes,
        mebibytes);
  }
}
