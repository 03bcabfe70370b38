package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.history.GuessedSecrets;
import dev.taorun.internal.jobfile.JobReader;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The job that continues or repeats an earlier one.
 *
 * @param keys the new job's keys, without any value that may be a secret
 * @param completion puts back the guessed secrets, once the user has made any changes to the keys
 */
public record Resumption(Value.Mapping keys, UnaryOperator<JobSpec> completion) {
  public static Resumption of(Jobs jobs, JobId id) {
    return withSecrets(jobs, id, keysOf(jobs.find(id)));
  }

  static Resumption withSecrets(Jobs jobs, JobId id, Value.Mapping recorded) {
    // Only the local user's guessed secrets are stored, and a remote caller must never get them.
    GuessedSecrets kept =
        jobs.scope().isEmpty() ? jobs.history().guessedSecrets(id) : GuessedSecrets.NONE;
    JobSpec earlier = JobReader.read(recorded, Path.of("")).job();
    List<String> fromEnvironment =
        earlier.secretEnv().stream()
            .filter(name -> !kept.variables().containsKey(name) || isRenewed(name, kept, jobs))
            .toList();
    return new Resumption(
        recorded.with("secret_env", Value.ofTexts(fromEnvironment)),
        job -> kept.restoreIn(job, earlier.command()));
  }

  /**
   * Whether the environment has a new value for the variable. That is how a user passes a rotated
   * key to the new job.
   */
  private static boolean isRenewed(String name, GuessedSecrets kept, Jobs jobs) {
    boolean renewed =
        jobs.settings()
            .variable(name)
            .filter(now -> !now.equals(kept.variables().get(name)))
            .isPresent();
    if (renewed) {
      jobs.notices()
          .accept(name + " has another value in your environment than the job had, and that wins.");
    }
    return renewed;
  }

  private static Value.Mapping keysOf(TrackedJob job) {
    JobStatus status = new Tracker(job).refresh().status();
    if (status.state() == JobState.PENDING || status.state() == JobState.RUNNING) {
      throw refusal(job, "is " + status.state() + ". Wait for it to end, or cancel it first");
    }
    if (status.state() != JobState.COMPLETE
        && job.settledView().isEmpty()
        && job.observe().stream()
            .flatMap(seen -> seen.ranks().stream())
            .anyMatch(RankObservation::active)) {
      throw refusal(
          job, "is still storing its last outputs. 'taorun wait " + job.id() + "' waits for that");
    }
    Location folder =
        job.resultsDir()
            .orElseThrow(() -> refusal(job, "stored no outputs to resume from. Submit it again"));
    Value.Mapping keys =
        job.spec()
            .orElseThrow(() -> refusal(job, "is in neither this machine's history nor " + folder));
    // The earlier folders stay in the list, because the job may have ended before it uploaded the
    // files that it had restored from them.
    List<String> folders =
        new ArrayList<>(keys.get("resume_from").map(Values::texts).orElse(List.of()));
    folders.add(folder.toString());
    return keys.with("resume_from", Value.ofTexts(folders));
  }

  private static InvalidInputException refusal(TrackedJob job, String why) {
    return new InvalidInputException("", "Job " + job.id() + " " + why + ".");
  }
}
