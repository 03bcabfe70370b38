package dev.taorun.internal.submit;

import dev.taorun.InvalidInputException;
import dev.taorun.KeyReusedException;
import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.PackedArchive;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.history.GuessedSecrets;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.launch.Draft;
import dev.taorun.internal.launch.JobSummary;
import dev.taorun.internal.launch.LaunchPlanner;
import dev.taorun.internal.launch.Packer;
import dev.taorun.internal.launch.RunnerDuty;
import dev.taorun.internal.launch.RunnerPlanner;
import dev.taorun.internal.launch.SecretVariables;
import dev.taorun.internal.launch.SpecStaging;
import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.internal.validate.JobRules;
import dev.taorun.internal.validate.JobValidator;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Platform;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Takes a job from its spec to the platform. */
public record Submitter(
    Plugins plugins,
    Sessions sessions,
    Stores stores,
    History history,
    Settings settings,
    ActionResolver resolver) {
  private static final Random RANDOM = new SecureRandom();

  /**
   * A job to submit.
   *
   * @param asked the job before the policies, which is what a resume starts from
   */
  public record Order(JobSpec asked, JobSpec job, Origin origin, Optional<Membership> membership) {}

  /** The group to which a job belongs, and the id that it has there. */
  public record Membership(JobId group, JobId id) {}

  /** What a submit would create, in full and in short. */
  public record Preview(List<Value> resources, Value summary) {}

  private enum Purpose {
    DRY_RUN,
    PROBE,
    SUBMIT
  }

  public List<Problem> problemsOf(JobSpec job) {
    return validator().problemsOf(job);
  }

  /** Returns only the problems about secret variables that are not set. */
  public List<Problem> unsetSecrets(JobSpec job) {
    return JobRules.unsetSecrets(job, settings.environment());
  }

  /**
   * Resolves the job's action for {@code doctor}'s checks. The result has the action's image and
   * credentials, and lists the spec's data as plain inputs.
   */
  public JobSpec withActionResolved(JobSpec job) {
    ActionResolver.Resolved resolved = resolver.resolve(job);
    JobSpec.Builder plain =
        resolved.job().toBuilder()
            .keepLogs(job.keepLogs() || !resolved.action().outputs().isEmpty());
    resolved
        .spec()
        .ifPresent(
            spec ->
                SpecStaging.urisIn(spec, resolved.action(), stores)
                    .forEach((key, uri) -> plain.input("spec/" + key.replace("..", "."), uri)));
    return plain.build();
  }

  /**
   * Checks the job's data from this machine, and plans a probe that checks it from a rank. The
   * result is empty if the job moves no data.
   */
  public Optional<Probe> probe(JobSpec job) {
    if (!RunnerDuty.movesData(job)) {
      return Optional.empty();
    }
    JobSpec standIn =
        Probe.standInFor(
            job, sessions.platformOf(sessions.targetOf(job)), RunnerPlanner.image(settings));
    Draft draft = draft(new Order(standIn, standIn, Origin.LOCAL, Optional.empty()), Purpose.PROBE);
    Archives archives = new Archives(settings.cache());
    try {
      LaunchPlanner.Planned planned = plan(draft, true, archives);
      planned
          .launch()
          .resultsDir()
          .ifPresent(new StoreLookups(storesOf(draft), true, draft)::requireWritable);
      return Optional.of(
          new Probe(planned, archives, session(job), draft.platform().advisor(), storesOf(draft)));
    } catch (RuntimeException e) {
      archives.close();
      throw e;
    }
  }

  /** The job's secret variables, whether it declares them or they only look like secrets. */
  public Secrets secretsOf(JobSpec job) {
    return SecretVariables.of(job, settings.environment(), stores.jobVariables().secret());
  }

  public Preview dryRun(Order order) {
    Draft draft = draft(order, Purpose.DRY_RUN);
    try (Archives archives = new Archives(settings.cache())) {
      Launch launch = plan(draft, false, archives).launch();
      stampWorkdir(draft);
      Platform.Session session = session(order.job());
      return new Preview(
          session.plan(launch).resources(), JobSummary.of(draft, launch, session.target()));
    }
  }

  /**
   * Submits the job. If it is canceled while this runs, it never starts, but its id is still
   * returned.
   */
  public JobId submit(Order order) {
    JobSpec job = order.job();
    Draft draft = draft(order, Purpose.SUBMIT);
    try (Archives archives = new Archives(settings.cache())) {
      session(job).expectSubmit(draft.job());
      Pins pins = Pins.of(draft.resolved(), earlierOf(draft), stores, settings.notices());
      LaunchPlanner.Planned planned = plan(pins.applyTo(draft, stores), true, archives);
      Optional<WorkdirStamp> workdir = stampWorkdir(draft);
      Optional<PackedArchive> code = draft.workdir().map(archives::archiveOf);
      JobRecord record =
          JobRecord.of(
                  draft.id(),
                  session(job).target(),
                  Instant.now(),
                  job.numNodes(),
                  draft.job().labels(),
                  planned.launch().resultsDir())
              .withSubmit(
                  order.origin(),
                  Optional.of(planned.spec()),
                  workdir.map(WorkdirStamp::digest),
                  pins.fixed())
              .withSubmitting(true);
      // The record is written first, so that no job can exist that this machine has no record of.
      if (enter(record, planned.launch())) {
        new Submission(record, planned, session(job), storesOf(draft), history, settings.notices())
            .carryOut(
                () -> {
                  history.keep(draft.id(), guessedSecretsOf(order, planned.launch()));
                  history.code().keep(draft.id(), code, order.asked().specFile());
                },
                recordsOf(planned, workdir.map(stamp -> stamp.encode(code.orElseThrow())), pins),
                archives);
      }
      return draft.id();
    }
  }

  /**
   * Computes the workdir's digest, and gives a notice if it differs from that of the job being
   * resumed.
   */
  private Optional<WorkdirStamp> stampWorkdir(Draft draft) {
    Optional<WorkdirStamp> stamp = draft.workdir().map(WorkdirStamp::of);
    stamp.flatMap(now -> earlierOf(draft).flatMap(now::changeSince)).ifPresent(settings.notices());
    return stamp;
  }

  private Optional<EarlierJob> earlierOf(Draft draft) {
    return EarlierJob.of(draft.submitted(), history, storesOf(draft));
  }

  /**
   * Returns the guessed secrets to store. A server stores none, because they would be its callers'
   * secrets.
   */
  private static GuessedSecrets guessedSecretsOf(Order order, Launch launch) {
    return order.origin().owner().isPresent()
        ? GuessedSecrets.NONE
        : GuessedSecrets.of(order.asked(), new Secrets(launch.main().secretVariables()));
  }

  private static Map<Location, byte[]> recordsOf(
      LaunchPlanner.Planned planned, Optional<byte[]> workdirStamp, Pins pins) {
    Map<Location, byte[]> records = new LinkedHashMap<>(planned.records());
    if (planned.root().isPresent()) {
      ResultsLayout results = new ResultsLayout(planned.launch().resultsDir().orElseThrow());
      workdirStamp.ifPresent(stamp -> records.put(results.record(WorkdirArchive.RECORD), stamp));
      if (!pins.fixed().isEmpty()) {
        records.put(results.record(Pins.FILE), pins.encode());
      }
    }
    return records;
  }

  /**
   * Adds the record to the history. It returns false if an earlier try with the same key has ended
   * or was canceled, so that the job must not start again.
   */
  private boolean enter(JobRecord record, Launch launch) {
    if (launch.isRepeatable()) {
      return !isOver(history.update(record, earlier -> retried(earlier, record)));
    }
    if (!history.create(record)) {
      throw new TaorunException(
          "Another process has just taken the id " + record.id() + "; submit again.");
    }
    return true;
  }

  private static boolean isOver(JobRecord record) {
    return record.outcome().isPresent() || record.cancelRequested();
  }

  /**
   * Chooses the record to keep when a keyed submit is repeated. It compares the keys, because ids
   * are short enough for two keys to give the same one.
   */
  private static JobRecord retried(JobRecord earlier, JobRecord again) {
    if (!earlier
        .origin()
        .request()
        .map(Origin.Request::key)
        .equals(again.origin().request().map(Origin.Request::key))) {
      throw new KeyReusedException();
    }
    if (!isOver(earlier)) {
      return again;
    }
    if (!earlier.origin().equals(again.origin())) {
      throw new KeyReusedException();
    }
    return earlier;
  }

  private Draft draft(Order order, Purpose purpose) {
    JobSpec job = order.job();
    Origin origin = order.origin();
    refuse(problemsOf(job));
    ActionResolver.Resolved resolved = resolver.resolve(job);
    refuse(validator().allProblemsOf(resolved.job()));
    if (purpose != Purpose.DRY_RUN) {
      session(job).prepare(resolved.job());
    }
    String name = job.name().or(job::action).orElse("job");
    JobId id =
        order
            .membership()
            .map(Membership::id)
            .or(() -> origin.request().map(request -> JobIds.forKey(name, request.key())))
            .orElseGet(() -> unusedId(name));
    return new Draft(
        id,
        Instant.now(),
        order.asked(),
        origin,
        // The label comes after the validation, which reserves its key.
        order
            .membership()
            .map(member -> resolved.withLabel(JobStatus.GROUP_LABEL, member.group().value()))
            .orElse(resolved),
        Workdir.scan(job, settings),
        sessions.platformOf(sessions.targetOf(job)),
        session(job).place(id, resolved.job()),
        purpose == Purpose.PROBE,
        new ArrayList<>());
  }

  private JobId unusedId(String name) {
    JobId id;
    do {
      id = JobIds.generate(name, RANDOM);
    } while (history.knows(id));
    return id;
  }

  private static void refuse(List<Problem> problems) {
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
  }

  private LaunchPlanner.Planned plan(Draft draft, boolean live, Packer packer) {
    return new LaunchPlanner(
            draft,
            plugins.launchers().get(draft.job().launcher()),
            new StoreLookups(storesOf(draft), live, draft),
            packer,
            settings)
        .plan();
  }

  private Stores storesOf(Draft draft) {
    return stores.forJob(session(draft.job()), draft.id());
  }

  private JobValidator validator() {
    return new JobValidator(plugins, stores, settings, sessions.defaultTarget().platform());
  }

  private Platform.Session session(JobSpec job) {
    return sessions.open(sessions.targetOf(job));
  }
}
