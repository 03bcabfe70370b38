package dev.taorun.cli;

import static java.util.Objects.requireNonNull;

import dev.taorun.Json;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.GroupStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Wait for jobs to end. The exit code is 0 only if all are complete.")
final class WaitCommand implements Subcommand {
  private static final int WATCHED_AT_ONCE = 32;

  @Parameters(
      arity = "1..*",
      paramLabel = "ID",
      description = "The jobs' ids, or the starts of them.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Give up after, say, 90s or 2h, with exit code 124.")
  @Nullable Duration timeout;

  @Override
  public int run(Invocation call) throws InterruptedException {
    List<JobId> jobs = ids.stream().map(call::resolve).distinct().toList();
    if (ids.size() > 1) {
      return awaitAll(call, jobs);
    }
    JobId id = jobs.get(0);
    Optional<Group> group = call.workflows().find(id);
    if (group.isPresent()) {
      GroupStatus end = await(call, group.get(), Duration.ZERO);
      call.print(end);
      return ExitCodes.of(end.summary());
    }
    JobStatus end = Attachment.during(id, call.terminal(), () -> await(call, id, Duration.ZERO));
    call.print(end);
    return ExitCodes.of(end);
  }

  /**
   * The jobs are watched together, because a platform may remove one that ends while another is
   * awaited.
   */
  private int awaitAll(Invocation call, List<JobId> jobs) throws InterruptedException {
    // A mistyped id should fail now, and not after hours.
    jobs.stream().filter(id -> call.workflows().find(id).isEmpty()).forEach(call.taorun()::status);
    Instant start = Instant.now();
    ExecutorService watchers = Executors.newFixedThreadPool(Math.min(jobs.size(), WATCHED_AT_ONCE));
    List<JobStatus> ends = new ArrayList<>();
    int exitCode = ExitCodes.SUCCESS;
    try {
      List<Callable<JobStatus>> waits =
          jobs.stream()
              .<Callable<JobStatus>>map(
                  id -> () -> await(call, id, Duration.between(start, Instant.now())))
              .toList();
      for (Future<JobStatus> wait : watchers.invokeAll(waits)) {
        try {
          ends.add(wait.get());
          exitCode = Math.max(exitCode, ExitCodes.of(wait.get()));
        } catch (ExecutionException e) {
          exitCode =
              Math.max(
                  exitCode,
                  ExitCodes.report(
                      requireNonNull(e.getCause()), call.terminal(), call.options().verbose));
        }
      }
    } finally {
      watchers.shutdownNow();
    }
    call.print(ends, Json::statuses, all -> Tables.jobs(all, Instant.now()));
    return exitCode;
  }

  private JobStatus await(Invocation call, JobId id, Duration spent) throws InterruptedException {
    Optional<Group> group = call.workflows().find(id);
    if (group.isPresent()) {
      return await(call, group.get(), spent).summary();
    }
    Optional<Duration> left = leftAfter(spent);
    return left.isEmpty() ? call.taorun().await(id) : call.taorun().await(id, left.get());
  }

  private GroupStatus await(Invocation call, Group group, Duration spent)
      throws InterruptedException {
    return group.await(
        leftAfter(spent),
        status -> {
          if (!status.isDriven() && !status.summary().state().hasEnded()) {
            call.terminal().noteOnce(status.toString());
          }
        });
  }

  private Optional<Duration> leftAfter(Duration spent) {
    return Optional.ofNullable(timeout)
        .map(all -> all.minusSeconds(Math.min(spent.toSeconds(), all.toSeconds())));
  }
}
