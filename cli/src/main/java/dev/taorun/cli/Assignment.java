package dev.taorun.cli;

import dev.taorun.InvalidInputException;

/** The {@code NAME=VALUE} of a flag. */
record Assignment(String name, String value) {
  static Assignment parse(String flag, String text) {
    int equals = text.indexOf('=');
    if (equals < 1) {
      // The message does not repeat the text, which may be a secret given without its name.
      throw new InvalidInputException(flag, "takes NAME=VALUE, with a name and an equals sign");
    }
    return new Assignment(text.substring(0, equals), text.substring(equals + 1));
  }
}
