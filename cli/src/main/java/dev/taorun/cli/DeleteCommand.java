package dev.taorun.cli;

import static java.util.stream.Collectors.joining;

import dev.taorun.Deletion;
import dev.taorun.InvalidInputException;
import dev.taorun.JobHistory;
import dev.taorun.Json;
import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.TransferProgress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "taorun delete ID... | --older-than TIME [--results] [--yes]",
    description = "Forget jobs that have ended. It says what it will remove, and asks.")
final class DeleteCommand implements Subcommand {
  @Parameters(arity = "0..*", paramLabel = "ID", description = "The jobs' whole ids.")
  List<JobId> ids = new ArrayList<>();

  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description = "Every job of yours that ended longer ago than, say, 30d.")
  @Nullable Duration age;

  @Option(names = "--results", description = "Delete their folders under the results root too.")
  boolean results;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  boolean yes;

  private int exitCode = ExitCodes.SUCCESS;

  @Override
  public int run(Invocation call) {
    if (ids.isEmpty() == (age == null)) {
      throw new InvalidInputException("", "Give either the jobs' ids or --older-than.");
    }
    JobHistory history = call.taorun().history();
    List<Deletion> planned = new ArrayList<>();
    if (age == null) {
      // One wrong id refuses them all, since the user may have meant other jobs.
      ids.stream()
          .distinct()
          .forEach(
              id ->
                  planned.add(
                      call.workflows()
                          .find(id)
                          .map(group -> group.deletion(results))
                          .orElseGet(() -> history.deletion(id, results))));
    } else {
      history
          .endedBefore(Instant.now().minus(age))
          .forEach(id -> carryOnAfter(call, () -> planned.add(history.deletion(id, results))));
    }
    call.terminal()
        .note(
            planned.isEmpty()
                ? "no job to delete"
                : planned.stream()
                    .map(DeleteCommand::describe)
                    .collect(joining("\n", "this removes\n", "")));
    if (!planned.isEmpty()
        && !yes
        && !call.terminal()
            .confirm("Delete " + (planned.size() == 1 ? "it" : "all " + planned.size()) + "?")) {
      throw new InvalidInputException("", "Nothing was deleted. Answer y, or give --yes.");
    }
    List<Deletion> done = new ArrayList<>();
    planned.forEach(
        deletion ->
            carryOnAfter(
                call,
                () -> {
                  deletion.carryOut();
                  done.add(deletion);
                }));
    if (call.wantsJson()) {
      call.terminal().print(Json.deletions(done));
    } else {
      done.forEach(deletion -> call.terminal().print(deletion.status().jobId() + " deleted"));
    }
    return exitCode;
  }

  private void carryOnAfter(Invocation call, Runnable step) {
    try {
      step.run();
    } catch (TaorunException e) {
      exitCode = Math.max(exitCode, call.report(e));
    }
  }

  private static String describe(Deletion deletion) {
    String files =
        deletion
            .folder()
            .map(
                folder ->
                    ", and %d stored files (%s) in %s"
                        .formatted(
                            deletion.files(),
                            TransferProgress.formatBytes(deletion.bytes()),
                            folder))
            .orElse("");
    String kept =
        deletion.kept().stream().map(place -> "\n    It leaves " + place).collect(joining());
    return "  %s (%s): its record and logs%s%s"
        .formatted(deletion.status().jobId(), deletion.status().state(), files, kept);
  }
}
