package dev.taorun.model;

/**
 * A command that runs inside a rank, beside the job's own.
 *
 * @since 0.2.0
 */
public interface RankProcess extends AutoCloseable {
  /**
   * Whether the command has a terminal of its own, to which the streams lead, so that the user's
   * terminal should be put in raw mode. A command on this machine takes over this program's
   * terminal instead.
   */
  boolean hasOwnTerminal();

  /** Resizes the command's own terminal, if it has one. */
  void resize(StandardStreams.TerminalSize size);

  /** Waits until the command has ended and its output is written, and returns its exit code. */
  int waitFor() throws InterruptedException;

  /** Hangs up. A command with no terminal may run on. */
  @Override
  void close();
}
