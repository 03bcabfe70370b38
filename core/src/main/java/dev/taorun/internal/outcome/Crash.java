package dev.taorun.internal.outcome;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The death of a process by a signal. A launcher outlives its workers and exits 1, so the signal
 * shows only in the log.
 */
enum Crash {
  SIGSEGV(
      11,
      "Segmentation fault",
      "A process crashed in native code (SIGSEGV). Check that its compiled packages were built for this PyTorch and CUDA; Python's stack, if the log has one, shows the call."),
  SIGBUS(
      7,
      "Bus error",
      "A process got a bus error (SIGBUS), which usually means that /dev/shm is full. Raise shm_size and memory. A mapped file that was cut short does the same."),
  SIGKILL(
      9,
      "Killed",
      "A process was killed (SIGKILL), which usually means that memory ran out. Raise memory, or load less in each process."),
  SIGILL(
      4,
      "Illegal instruction",
      "A process ran an instruction that this processor lacks (SIGILL). Use packages built for it, or choose other nodes with node_selector."),
  SIGFPE(
      8,
      "Floating.point exception",
      "Native code divided by zero (SIGFPE). Look for an empty tensor or batch, and for libraries of different CUDA versions."),
  SIGABRT(
      6,
      "Aborted",
      "A process aborted in native code (SIGABRT). The lines before the abort usually say why.");

  /** For grep -E: the crashes that a lost peer does not usually cause. */
  static final String CERTAIN =
      "Fatal Python error: (Seg|Bus|Ill|Flo)|(exitcode ?:|return code =|with code) -(4|7|8|9|11)([^0-9]|$)";

  private static final String BY_PYTHON = "Fatal Python error: ";

  /**
   * How torchrun, DeepSpeed, Lightning, multiprocessing, subprocess, UCX, MPI and bash report one.
   */
  private static final List<Pattern> REPORTS =
      List.of(
          Pattern.compile("(?:exitcode *:|exits with return code =|terminated with code) -(\\d+)"),
          Pattern.compile("(?:terminated with signal |died with <Signals\\.)(SIG[A-Z]+)"),
          Pattern.compile("Signal (\\d+) \\(SIG[A-Z]+\\) received by PID"),
          Pattern.compile("Caught signal (\\d+) \\("),
          Pattern.compile("(?:^|exited on )signal (\\d+) \\("),
          Pattern.compile("^= +EXIT CODE: (\\d+)"),
          Pattern.compile("TERMINATED WITH THE EXIT STRING: .*\\(signal (\\d+)\\)"),
          Pattern.compile(BY_PYTHON + "([A-Za-z -]+)"),
          Pattern.compile("(?:^|: line \\d+: +\\d+ )([A-Z][a-z -]+?) *(?:\\(core dumped\\)|$|  )"));

  private final Pattern names;
  private final String suggestion;

  Crash(int number, String description, String suggestion) {
    this.names = Pattern.compile(number + "|" + name() + "|" + description);
    this.suggestion = suggestion;
  }

  static Optional<Crash> in(String line) {
    for (Pattern report : REPORTS) {
      Matcher found = report.matcher(line);
      if (found.find()) {
        String signal = found.group(1).strip();
        return Stream.of(values()).filter(crash -> crash.names.matcher(signal).matches()).findAny();
      }
    }
    return Optional.empty();
  }

  /** Whether the dying process printed the line itself, so that its place in the log is exact. */
  static boolean isOwnReport(String line) {
    return line.contains(BY_PYTHON);
  }

  String suggestion() {
    return suggestion;
  }
}
