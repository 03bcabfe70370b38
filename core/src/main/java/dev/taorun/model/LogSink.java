package dev.taorun.model;

/**
 * Receives a job's log. Calls never overlap, though they may come from several threads. An
 * exception thrown here ends the reading and reaches the caller.
 */
@FunctionalInterface
public interface LogSink {
  void accept(LogLine line);

  /** Called once before any line, with the number of ranks that will be read. */
  default void begin(int rankCount) {}

  /** Called when no more lines are available for now, so that a sink can flush its buffer. */
  default void flush() {}
}
