package dev.taorun.model;

import java.util.List;

/** What every rank runs. */
public sealed interface Command {
  /** Text that bash interprets, with no shell options set. */
  record Script(String text) implements Command {}

  /** A program and its arguments, which no shell interprets. */
  record Arguments(List<String> values) implements Command {
    public Arguments {
      values = List.copyOf(values);
    }
  }
}
