package dev.taorun.cli;

/** One verb of the command line. picocli fills its fields. */
interface Subcommand {
  /** Returns the exit code. */
  int run(Invocation call) throws InterruptedException;

  /** Whether words may follow {@code --}. */
  default boolean takesJobCommand() {
    return false;
  }

  default boolean writesCsv() {
    return false;
  }
}
