package dev.taorun.internal.launch;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.plugin.ResultsRoots;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.validate.DataRules;
import dev.taorun.internal.validate.JobRules;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.Variables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans the runner that goes beside each rank of one job. */
public final class RunnerPlanner {
  static final String RECORDS_FOLDER = "records/";

  static final String IMAGE_VARIABLE = "TAORUN_RUNNER_IMAGE";
  private static final String STOCK_IMAGE = "eclipse-temurin:21-jre";
  private static final Duration DEFAULT_SYNC_INTERVAL = Duration.ofSeconds(30);

  private final Draft draft;
  private final StoreAccess access;
  private final Settings settings;
  private final boolean containers;
  private final Optional<String> customImage;

  /**
   * A planned runner.
   *
   * @param root the results root, unless the job stores nothing
   * @param storeVariables how to reach the job's stores, which the command is told too
   */
  record Planned(
      Launch.Sidecar sidecar,
      Optional<Location> root,
      Variables storeVariables,
      Duration syncInterval,
      boolean restartsTogether) {}

  private record Site(boolean remote, boolean ownIdentity) implements RunnerSite {}

  RunnerPlanner(Draft draft, StoreAccess access, Settings settings) {
    this.draft = draft;
    this.access = access;
    this.settings = settings;
    this.containers = draft.can(Capability.CONTAINERS);
    this.customImage = settings.variable(IMAGE_VARIABLE);
  }

  public static String image(Settings settings) {
    return settings.variable(IMAGE_VARIABLE).orElse(STOCK_IMAGE);
  }

  /**
   * Plans it.
   *
   * @param workdir one that must go through the results root
   * @param records the names of the job's own records, which are shipped if the client cannot store
   *     them
   */
  Planned plan(
      DataLayout data,
      List<Launch.SharedPath> mounts,
      Optional<Workdir> workdir,
      List<String> records,
      ActionPlan action) {
    JobSpec job = draft.job();
    Optional<RunnerPlan.Group> group = groupFor(data);
    boolean mustStore =
        group.isPresent()
            || !data.outputs().isEmpty()
            || job.keepLogs()
            || workdir.isPresent()
            || (containers && customImage.isEmpty());
    Optional<Location> root =
        mustStore
            ? Optional.of(requireRoot(!data.outputs().isEmpty(), workdir.isPresent()))
            : writableRoot();
    boolean onVolume = root.filter(access::isOnVolume).isPresent();
    checkDestinations(data, onVolume && workdir.isPresent());
    Optional<Location> cache =
        job.inputCache().map(uri -> access.requireReachable("input_cache", Location.parse(uri)));
    List<Location> resumed = resumedFolders(data);

    Duration interval = job.syncInterval().orElse(DEFAULT_SYNC_INTERVAL);
    RunnerPlan plan =
        new RunnerPlan(
            draft.placement().rankVariable(),
            root.map(found -> ResultsLayout.of(found, draft.id()).folder()),
            interval,
            workdir.map(
                folder ->
                    ResultsLayout.blob(
                        root.orElseThrow(), draft.attach(Archive.of(folder)).sha256())),
            data.inputs(),
            data.outputs(),
            OutputRules.of(job),
            cache,
            resumed,
            group,
            onVolume
                ? records.stream()
                    .map(name -> draft.placement().filesDirectory() + "/" + RECORDS_FOLDER + name)
                    .toList()
                : List.of(),
            draft.isProbe(),
            action);

    List<Location> locations =
        Stream.of(data.locations(), root.stream(), cache.stream(), resumed.stream())
            .flatMap(some -> some)
            .toList();
    Variables variables =
        access
            .stores()
            .jobVariables()
            .and(
                access.runnerVariables(
                    locations, new Site(containers, draft.placement().ownIdentity())));
    Launch.Program program =
        new RunnerProcess(draft, access, customImage.isPresent(), settings.cache())
            .plan(plan, locations, root.filter(unused -> !onVolume), variables);
    return new Planned(
        new PlannedLaunch.PlannedSidecar(image(settings), program, mounts),
        root,
        variables,
        interval,
        group.isPresent());
  }

  private void checkDestinations(DataLayout data, boolean workdirGoesToVolume) {
    data.outputs()
        .forEach(
            output ->
                output
                    .ownFolder()
                    .map(folder -> access.requireReachable("outputs", folder))
                    .ifPresent(access::requireWritable));
    if (workdirGoesToVolume) {
      throw new InvalidInputException(
          "workdir",
          "is over 768 KiB or 1000 files, and cannot be sent to a results root on a volume; put it on the volume, or in the image");
    }
  }

  /** A queue's preemptions look like any other loss, and must not use up the retries. */
  private Optional<RunnerPlan.Group> groupFor(DataLayout data) {
    JobSpec job = draft.job();
    boolean requeued =
        draft.placement().requeues() && (job.retries() > 0 || !data.outputs().isEmpty());
    return draft.can(Capability.RESTARTS) && !draft.isProbe() && (requeued || job.retries() > 0)
        ? Optional.of(
            new RunnerPlan.Group(
                job.numNodes(), 1 + job.retries() + (requeued ? JobRules.MAX_RETRIES : 0)))
        : Optional.empty();
  }

  private List<Location> resumedFolders(DataLayout data) {
    List<String> uris = draft.job().resumeFrom();
    if (!uris.isEmpty() && data.outputs().isEmpty()) {
      throw new InvalidInputException("resume_from", "the job has no 'outputs' to restore");
    }
    uris.forEach(uri -> access.inspect("", Map.of("resume_from", uri)));
    return uris.stream().map(Location::parse).toList();
  }

  private Optional<Location> root() {
    try {
      return draft
          .job()
          .resultsRoot()
          .or(
              () ->
                  ResultsRoots.byDefault(
                      settings, draft.placement().defaultResultsRoot(), access.stores()))
          .map(
              uri ->
                  access.requireReachable("results_root", DataRules.usable(uri, access.stores())));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(ResultsRoots.VARIABLE, String.valueOf(e.getMessage()));
    }
  }

  private Location requireRoot(boolean forOutputs, boolean forWorkdir) {
    JobSpec job = draft.job();
    String need = "the runner, which fetches the inputs, has nowhere to be stored";
    if (forOutputs || job.keepLogs()) {
      need = "the job's " + (forOutputs ? "outputs and logs" : "logs") + " have nowhere to go";
    } else if (job.retries() > 0) {
      need = "the ranks of a job with retries talk through the results root, and there is none";
    } else if (forWorkdir) {
      need =
          "the workdir is over 768 KiB or 1000 files, even without what .gitignore excludes, and has nowhere to be stored";
    }
    String message = need + ". Set results_root, " + ResultsRoots.VARIABLE + " or S3_BUCKET_NAME";
    return root().orElseThrow(() -> new InvalidInputException("results_root", message));
  }

  /** A job that only reads may do so from a read-only bucket. */
  private Optional<Location> writableRoot() {
    Optional<Location> root = root();
    try {
      root.ifPresent(found -> access.requireWritable(ResultsLayout.of(found, draft.id()).folder()));
      return root;
    } catch (StorageException e) {
      if (e.isUnreachable() || draft.job().resultsRoot().isPresent()) {
        throw e;
      }
      settings.notices().accept("The job's full logs will not be kept. " + e.getMessage());
      return Optional.empty();
    }
  }
}
