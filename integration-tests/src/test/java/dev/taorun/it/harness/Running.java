package dev.taorun.it.harness;

/** A command that a test started, in a process or in a thread. Closing it ends the command. */
interface Running extends AutoCloseable {
  /** Returns what the command has written to standard error so far. */
  String err();

  /** Waits for the command to end. */
  Run finish();

  @Override
  void close();
}
