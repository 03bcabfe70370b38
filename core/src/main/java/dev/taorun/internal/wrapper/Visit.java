package dev.taorun.internal.wrapper;

import dev.taorun.model.JobId;
import dev.taorun.spi.Bash;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes the program that runs a user's command beside a job's own. See {@code visit.sh}. */
public final class Visit {
  private Visit() {}

  /**
   * Returns the whole program.
   *
   * @param terminalType the value of {@code TERM}, if the command has a terminal
   */
  public static List<String> around(
      List<String> command, JobId id, int rank, Optional<String> terminalType) {
    String script = Bash.script(Visit.class.getResourceAsStream("visit.sh"));
    return Stream.concat(
            Stream.of(
                "/bin/bash", "-c", script, "taorun", id + "/" + rank, terminalType.orElse("")),
            command.stream())
        .toList();
  }
}
