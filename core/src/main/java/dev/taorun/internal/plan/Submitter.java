package dev.taorun.internal.plan;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.internal.format.JobWriter;
import dev.taorun.internal.format.Secrets;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Platform;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Takes a job from its spec to the platform. */
public final class Submitter {
  private static final int MAX_ID_DRAWS = 5;

  private final Plugins plugins;
  private final Sessions sessions;
  private final History history;
  private final Map<String, String> environment;
  private final JobValidator validator;
  private final Random random = new SecureRandom();

  public Submitter(
      Plugins plugins, Sessions sessions, History history, Map<String, String> environment) {
    this.plugins = plugins;
    this.sessions = sessions;
    this.history = history;
    this.environment = environment;
    this.validator = new JobValidator(plugins, environment, sessions.defaultTarget().platform());
  }

  private record Prepared(JobRecord record, Platform.Plan plan) {}

  public List<Problem> problemsOf(JobSpec job) {
    return validator.problemsOf(job);
  }

  public List<Value> dryRun(JobSpec job) {
    return prepare(job).plan().resources();
  }

  /** Records the job first, so that no job can exist of which this machine has no trace. */
  public JobId submit(JobSpec job) {
    Prepared prepared = prepare(job);
    for (int draws = 1; !history.create(prepared.record()); draws++) {
      if (draws == MAX_ID_DRAWS) {
        throw new TaorunException("Found no unused id for this job; give it another name");
      }
      prepared = prepare(job);
    }
    JobId id = prepared.record().id();
    try {
      prepared.plan().submit();
    } catch (PlatformException e) {
      if (e.mayHaveActed()) {
        throw PlatformException.unanswered(
            e.getMessage()
                + "\nThe job may exist all the same: check with 'taorun status "
                + id
                + "'.",
            e);
      }
      history.delete(id);
      throw e;
    } catch (CredentialException e) {
      history.delete(id);
      throw e;
    }
    return id;
  }

  private Prepared prepare(JobSpec job) {
    List<Problem> problems = problemsOf(job);
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
    Target target = sessions.targetOf(job);
    Platform.Session session = sessions.open(target);
    JobId id = JobIds.generate(job.name().orElse("job"), random);
    Secrets secrets = SecretVariables.of(job, environment);
    Launch launch =
        new LaunchPlanner(job, session.place(id, job), sessions.capabilities(target), secrets)
            .plan(id, plugins.launchers().get(job.launcher()));
    JobRecord record =
        JobRecord.of(id, session.target(), Instant.now(), job.numNodes(), job.labels())
            .withSpec(JobWriter.write(job, secrets));
    return new Prepared(record, session.plan(launch));
  }
}
