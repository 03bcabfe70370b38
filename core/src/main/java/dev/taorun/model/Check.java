package dev.taorun.model;

import dev.taorun.TaorunException;

/**
 * One finding of {@code doctor}.
 *
 * @param name what was checked. Names are stable, so programs may rely on them
 * @param fix what to do about it; empty if there is nothing to do
 */
public record Check(String name, Level level, String message, String fix) {
  /** How a check came out. Only {@link #FAIL} makes {@code doctor} fail. */
  public enum Level {
    OK,
    SKIP,
    WARN,
    FAIL
  }

  public static Check ok(String name, String message) {
    return new Check(name, Level.OK, message, "");
  }

  public static Check skip(String name, String message) {
    return new Check(name, Level.SKIP, message, "");
  }

  public static Check warn(String name, String message, String fix) {
    return new Check(name, Level.WARN, message, fix);
  }

  public static Check fail(String name, String message, String fix) {
    return new Check(name, Level.FAIL, message, fix);
  }

  /** A failed check for this exception. It has no separate fix, since the message includes one. */
  public static Check fail(String name, TaorunException failure) {
    return fail(name, String.valueOf(failure.getMessage()).replaceAll("\\s*\n\\s*", " "), "");
  }
}
