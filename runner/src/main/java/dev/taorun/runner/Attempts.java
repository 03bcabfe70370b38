package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.runner.attempts.Facts;
import java.util.OptionalInt;

/**
 * Tells a rank which attempt it is in, and when it may start its command. If the command will never
 * start, the methods that wait for the start throw {@link
 * java.util.concurrent.CancellationException}.
 */
interface Attempts {
  /**
   * Waits until the rank is in an attempt, and returns its number. The caller must have staged the
   * inputs.
   */
  int join() throws InterruptedException;

  /** Restores the outputs when it is time, and waits until the command may start. */
  void prepareStart(Runnable restore) throws InterruptedException;

  /** The attempt that the rank's uploads belong to, if it is in one. */
  OptionalInt current();

  /**
   * Returns the attempt that the last upload belongs to, once the command has ended or will never
   * start. Unlike {@link #current}, this may have to ask the store and wait.
   */
  OptionalInt last() throws InterruptedException;

  /**
   * Takes in that a peer is being stopped, which the platform or the store would tell only seconds
   * later.
   */
  void peerIsStopping(String why);

  /** Throws {@link StorageException} unless the rank may write outputs now. */
  void requireRightToWrite();

  /**
   * Reports how the rank ended, after its last upload. Returns whether the rank is to start again.
   */
  boolean conclude(Facts.Outcome outcome) throws InterruptedException;
}
