package dev.taorun.internal.plugin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.InvalidInputException;
import dev.taorun.NotAllowedException;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.spi.JobPolicy;
import java.util.List;
import java.util.regex.Pattern;

/** Applies the installed policies. If a policy fails in any way, the job is refused. */
public record Policies(Plugins plugins, Settings settings) {
  private static final String REQUIRED = "TAORUN_REQUIRED_POLICIES";

  /** Is called after each policy, with the job before and after it. */
  public interface Witness {
    void changed(JobPolicy policy, JobSpec before, JobSpec after);
  }

  public JobSpec apply(JobSpec asked, Caller who, Witness witness) {
    List<Problem> missing = missingRequired();
    if (!missing.isEmpty()) {
      throw new NotAllowedException(missing);
    }
    JobSpec job = asked;
    for (JobPolicy policy : plugins.policies().all()) {
      JobSpec before = job;
      job = applyOne(policy, before, who);
      witness.changed(policy, before, job);
    }
    return job;
  }

  /**
   * Reports the required policies that are missing. An id that two policies share counts as missing
   * too, because there is no telling which was meant.
   */
  public List<Problem> missingRequired() {
    String missing =
        "the policy '%s' is required, and is missing or broken; 'taorun plugins' shows which";
    return Pattern.compile("[,\\s]+")
        .splitAsStream(settings.variable(REQUIRED).orElse(""))
        .filter(id -> !id.isEmpty())
        .filter(
            id ->
                plugins.policies().find(id).isEmpty()
                    || plugins.policies().leftOut().stream().anyMatch(twin -> twin.id().equals(id)))
        .map(id -> Problem.of(REQUIRED, missing.formatted(id)))
        .toList();
  }

  private static JobSpec applyOne(JobPolicy policy, JobSpec job, Caller who) {
    String refused = "refused by the policy '" + policy.id() + "': ";
    try {
      return requireNonNull(policy.apply(job, who), "it returned no job");
    } catch (InvalidInputException e) {
      throw refusal(refused, e.problems());
    } catch (NotAllowedException e) {
      throw refusal(refused, e.problems());
    } catch (RuntimeException | LinkageError | AssertionError e) {
      String message = requireNonNullElse(e.getMessage(), e.toString());
      throw refusal(refused, List.of(Problem.of("", new Secrets(job.secrets()).mask(message))));
    }
  }

  private static NotAllowedException refusal(String prefix, List<Problem> problems) {
    return new NotAllowedException(
        problems.stream()
            .map(problem -> Problem.of(problem.field(), prefix + problem.message()))
            .toList());
  }
}
