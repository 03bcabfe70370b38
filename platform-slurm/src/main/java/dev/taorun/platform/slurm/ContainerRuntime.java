package dev.taorun.platform.slurm;

import java.util.Locale;
import java.util.stream.Stream;

/** What starts a rank's container. */
enum ContainerRuntime {
  PYXIS,
  APPTAINER,
  NONE;

  static ContainerRuntime named(String name) {
    return Stream.of(values())
        .filter(runtime -> runtime.word().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "must be pyxis, apptainer or none, not '" + name + "'"));
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
