package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import java.util.List;
import java.util.Map;

/**
 * What a subcommand works with.
 *
 * @param jobCommand the words after {@code --}
 */
record Invocation(
    Taorun taorun,
    Terminal terminal,
    Map<String, String> environment,
    CommonOptions options,
    List<String> jobCommand) {
  boolean wantsJson() {
    return options.wantsJson();
  }

  void print(JobStatus status) {
    terminal.print(wantsJson() ? Json.status(status) : Tables.status(status));
  }

  void printSubmitted(JobId id) {
    terminal.print(wantsJson() ? Json.status(taorun.status(id)) : id.value());
  }
}
