package dev.taorun.model;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/**
 * One thing that is wrong with an input.
 *
 * @param field the dotted path of the job key, or the name of a flag or variable; may be empty
 * @param message the cause and the fix
 * @param source where it was typed, as {@code file:line}; empty when not from a file
 */
public record Problem(String field, String message, String source) {
  public static Problem of(String field, String message) {
    return new Problem(field, message, "");
  }

  @Override
  public String toString() {
    return Stream.of(source, field, message).filter(part -> !part.isEmpty()).collect(joining(": "));
  }
}
