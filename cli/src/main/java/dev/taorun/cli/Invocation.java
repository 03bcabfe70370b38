package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.GroupStatus;
import dev.taorun.workflow.Workflows;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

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

  /** Finds the job of which the user has typed the id, or its start. */
  JobId resolve(String prefix) {
    return taorun.history().resolve(prefix);
  }

  Workflows workflows() {
    return new Workflows(taorun);
  }

  /** A command about one job takes a sweep for its best trial. */
  JobId jobOf(Group group) {
    JobId best =
        group
            .best()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "ID",
                        "%s is a group of jobs, and has no best trial. Name one of those that 'taorun status %s' lists"
                            .formatted(group.id(), group.id())));
    terminal.note("this is " + best + ", the best trial of " + group.id());
    return best;
  }

  /** As {@link #resolve}, for a command about one job. */
  JobId resolveJob(String prefix) {
    JobId id = resolve(prefix);
    return workflows().find(id).map(this::jobOf).orElse(id);
  }

  /** Prints a failure that does not end the command, and returns its exit code. */
  int report(TaorunException failure) {
    return ExitCodes.report(failure, terminal, options.verbose);
  }

  void print(JobStatus status) {
    print(status, Json::status, Tables::status);
  }

  /** Prints a result in the format that {@code -o} chose. */
  <T> void print(T result, Function<T, String> asJson, Function<T, String> asText) {
    terminal.print((wantsJson() ? asJson : asText).apply(result));
  }

  void print(GroupStatus status) {
    print(status, GroupStatus::toJson, GroupTables::status);
  }

  void printSubmitted(Group group) {
    terminal.print(wantsJson() ? group.status().toJson() : group.id().value());
  }

  void printSubmitted(JobId id) {
    terminal.print(wantsJson() ? Json.status(taorun.status(id)) : id.value());
  }
}
