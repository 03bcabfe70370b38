package dev.taorun.platform.slurm;

import static java.util.stream.Collectors.toMap;

import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Shell;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The user's jobs, as Slurm's controller sees them. One request serves all jobs for a while, since
 * the whole site shares the controller.
 */
final class SlurmQueue {
  private static final Duration SHORTEST_LIFE = Duration.ofSeconds(2);
  private static final Duration LONGEST_LIFE = Duration.ofSeconds(30);

  private final Shell shell;
  private Map<String, Entry> byName = Map.of();
  private Duration life = SHORTEST_LIFE;
  private Deadline expiry = Deadline.after(Duration.ZERO);

  /**
   * A line of {@code squeue}.
   *
   * @param start when it is expected to start, in the cluster's time, or {@code N/A}
   */
  record Entry(String slurmId, String state, int restarts, String start, String reason) {}

  SlurmQueue(Shell shell) {
    this.shell = shell;
  }

  /** A controller that does not answer is restarting or busy, and will answer later. */
  static Shell.Reply answered(Shell.Reply reply) {
    if (reply.exitCode() != 0) {
      throw PlatformException.unreachable("Slurm does not answer: " + reply.errors(), null);
    }
    return reply;
  }

  /** The result is empty if Slurm does not have the job at this moment. */
  synchronized Optional<Entry> find(JobId id) {
    // An earlier answer may be from before the submit, and proves nothing.
    if (expiry.hasPassed() || !byName.containsKey(id.value())) {
      refresh();
    }
    return Optional.ofNullable(byName.get(id.value()));
  }

  /** As last seen. Of several jobs with this name, it is the one that the others wait for. */
  synchronized Optional<Entry> peek(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** For a job that was just changed. */
  synchronized void expire() {
    expiry = Deadline.after(Duration.ZERO);
    life = SHORTEST_LIFE;
  }

  /** How a job has ended that the controller has forgotten, if the site keeps accounts. */
  Optional<String> accountedState(JobId id, Instant createdAt) {
    String day = createdAt.minus(Duration.ofDays(1)).toString().replaceFirst("T.*", "");
    return shell
        .run("sacct -nXP -o State -S " + day + " --name " + id)
        .text()
        .lines()
        .reduce((earlier, later) -> later)
        .map(state -> state.replaceFirst(" .*", ""));
  }

  private void refresh() {
    // The user's SQUEUE_* variables could hide a job, which would then count as gone.
    String listing =
        answered(
                shell.run(
                    "unset \"${!SQUEUE_@}\"; squeue -h --all -t all -u \"$(id -un)\" -O 'JobID:|,State:|,RestartCnt:|,StartTime:|,Name:|,Reason:'"))
            .text();
    byName =
        listing
            .lines()
            .map(line -> line.split("\\|", 6))
            .filter(words -> words.length == 6 && words[2].matches("\\d+"))
            .collect(
                toMap(
                    words -> words[4],
                    words ->
                        new Entry(
                            words[0],
                            words[1],
                            Integer.parseInt(words[2]),
                            words[3],
                            words[5].strip()),
                    (one, other) ->
                        Reasons.hasEnded(one.state())
                                || (one.reason().equals("Dependency")
                                    && !Reasons.hasEnded(other.state()))
                            ? other
                            : one));
    expiry = Deadline.after(life);
    life = Collections.min(List.of(life.multipliedBy(3).dividedBy(2), LONGEST_LIFE));
  }
}
