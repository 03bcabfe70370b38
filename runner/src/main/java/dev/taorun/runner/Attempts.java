package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.runner.attempts.Facts;
import java.util.OptionalInt;

/**
 * Which attempt a rank is in, and when it may start. Waits end with an exception if it never may.
 */
interface Attempts {
  /**
   * Waits until the rank is in an attempt, and returns its number. The inputs are staged by now.
   */
  int join() throws InterruptedException;

  /** Restores the outputs when it is time, and waits until the command may start. */
  void prepareStart(Runnable restore) throws InterruptedException;

  /** The attempt that the rank's uploads belong to, if it is in one. */
  OptionalInt current();

  /** As {@link #current}, once the command has ended or will never start. */
  OptionalInt last() throws InterruptedException;

  /** Throws {@link StorageException} unless the rank may write outputs now. */
  void requireRightToWrite();

  /** Called after the last upload. Returns whether the rank is to start again. */
  boolean conclude(Facts.Outcome outcome) throws InterruptedException;
}
