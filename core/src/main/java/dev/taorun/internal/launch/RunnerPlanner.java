package dev.taorun.internal.launch;

import static dev.taorun.internal.protocol.RunnerProgram.BUNDLE_URL_VARIABLE;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Network;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.Variables;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Plans the runner that goes beside each rank of one job. */
public record RunnerPlanner(
    Draft draft,
    Teamwork teamwork,
    StoreAccess access,
    Packer packer,
    Settings settings,
    Set<RunnerDuty> duties) {
  /**
   * The most retries that a job may ask for. A job in a queue gets this many further attempts for
   * preemptions.
   */
  public static final int MAX_RETRIES = 100;

  static final String RECORDS_FOLDER = "records/";

  /** The name has its registry, because CRI-O refuses to guess one. */
  private static final String STOCK_IMAGE = "docker.io/library/eclipse-temurin:21-jre";

  private static final Duration DEFAULT_SYNC_INTERVAL = Duration.ofSeconds(30);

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

  private record Site(boolean remote, boolean ownIdentity, List<Location> locations)
      implements RunnerSite {}

  /** The variables with which the runner, and the command, reach the job's stores. */
  private record Reach(Variables ofRunner, Variables ofCommand) {}

  public static String image(Settings settings) {
    return settings.variable(RunnerProgram.IMAGE_VARIABLE).orElse(STOCK_IMAGE);
  }

  /**
   * Plans what the runner does, and how it is started.
   *
   * @param records the names of the job's own records, which are shipped if the client cannot store
   *     them
   */
  Planned plan(
      DataLayout data, List<Launch.SharedPath> mounts, List<String> records, ActionPlan action) {
    JobSpec job = draft.job();
    Optional<RunnerPlan.Group> group = groupFor(data);
    Optional<Workdir> workdir =
        draft.workdir().filter(unused -> duties.contains(RunnerDuty.WORKDIR));
    boolean hasCustomImage = settings.variable(RunnerProgram.IMAGE_VARIABLE).isPresent();
    // A stock image fetches the runner's jars from the results root.
    boolean mustStore =
        group.isPresent()
            || !Set.of(RunnerDuty.INPUTS, RunnerDuty.RETRIES, RunnerDuty.LINK).containsAll(duties)
            || (draft.runsImages() && !hasCustomImage && draft.placement().ownFolder().isEmpty());
    Optional<Location> root =
        mustStore ? Optional.of(root().orElseThrow(this::noRoot)) : writableRoot();
    boolean onVolume = root.filter(draft::isOnVolume).isPresent();
    checkDestinations(data, onVolume && workdir.isPresent());
    Optional<Location> cache =
        job.inputCache().map(uri -> draft.requireReachable("input_cache", Location.parse(uri)));
    List<Location> resumed = resumedFolders(data);

    Duration interval = job.syncInterval().orElse(DEFAULT_SYNC_INTERVAL);
    RunnerPlan plan =
        new RunnerPlan(
            draft.placement().rankVariable(),
            root.map(found -> ResultsLayout.of(found, draft.id()).folder()),
            interval,
            workdir.map(folder -> ResultsLayout.blob(root.orElseThrow(), packer.pack(folder))),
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
            action,
            job.stallTimeout().map(timeout -> new RunnerPlan.Stalls(timeout, job.retries())),
            teamwork.linkPort(group.isPresent()));

    List<Location> locations =
        Stream.of(data.locations(), root.stream(), cache.stream(), resumed.stream())
            .flatMap(some -> some)
            .toList();
    Reach reach = reach(locations);
    RunnerProcess.Planned process =
        new RunnerProcess(draft, access, packer, hasCustomImage)
            .plan(
                plan,
                locations,
                root.filter(unused -> !onVolume),
                reach.ofRunner().and(linkSecretFor(plan)));
    warnOfExpiry(process.program(), hasCustomImage);
    return new Planned(
        sidecarOf(process, plan, mounts), root, reach.ofCommand(), interval, group.isPresent());
  }

  private Launch.Sidecar sidecarOf(
      RunnerProcess.Planned process, RunnerPlan plan, List<Launch.SharedPath> mounts) {
    List<Location> sources =
        Stream.of(
                process.bundle().stream(),
                plan.workdir().stream(),
                plan.inputs().stream().map(RunnerPlan.Input::source),
                plan.resumeFrom().stream())
            .flatMap(some -> some)
            .toList();
    List<Location> destinations =
        Stream.concat(
                plan.results().stream(),
                plan.outputs().stream().flatMap(output -> output.output().uri().stream()))
            .toList();
    return new PlannedLaunch.PlannedSidecar(
        image(settings), process.program(), mounts, sources, destinations);
  }

  private void warnOfExpiry(Launch.Program program, boolean hasCustomImage) {
    if (program.secretVariables().containsKey(BUNDLE_URL_VARIABLE)
        && mayOutlastUrl(hasCustomImage)) {
      settings
          .notices()
          .accept(
              "Pods fetch the runner through a signed URL that expires in %d days at most, and no pod can start after that. If the job may wait or run for longer, set %s to an image that holds the runner."
                  .formatted(StoreAccess.URL_VALIDITY.toDays(), RunnerProgram.IMAGE_VARIABLE));
    }
  }

  /** Only the runners get the secret, so nothing that the command prints can give it away. */
  private static Variables linkSecretFor(RunnerPlan plan) {
    return plan.linkPort().isEmpty()
        ? Variables.NONE
        : new Variables(
            Map.of(), Map.of(RunnerProgram.LINK_SECRET_VARIABLE, UUID.randomUUID().toString()));
  }

  private Reach reach(List<Location> locations) {
    boolean remote =
        draft.runnerIsElsewhere()
            || draft.isolatesRanks()
            || !draft.platform().clientSeesJobFolders();
    Site site = new Site(remote, draft.placement().ownIdentity(), locations);
    Variables ofStores = access.stores().jobVariables().and(access.runnerVariables(site));
    Variables proxies = new RunnerNetwork(settings, remote).proxies();
    Optional<String> authorities = RunnerNetwork.ship(access.authorities(locations), draft);
    return new Reach(
        ofStores.and(proxies).and(variable(Network.AUTHORITIES_VARIABLE, authorities)),
        ofStores.and(variable(RunnerNetwork.AUTHORITIES_FOR_COMMAND, authorities)));
  }

  private static Variables variable(String name, Optional<String> value) {
    return value.map(text -> new Variables(Map.of(name, text), Map.of())).orElse(Variables.NONE);
  }

  /**
   * Whether a pod may start after the runner's URL has expired, out of a queue or in place of a
   * lost one. An image of the user's own probably holds the runner, so then only a long timeout
   * counts.
   */
  private boolean mayOutlastUrl(boolean hasCustomImage) {
    JobSpec job = draft.job();
    boolean lateRetry =
        job.retries() > 0
            && job.timeout()
                // The timeout is that of one attempt, and a pod starts after each but the last.
                .map(
                    limit -> limit.compareTo(StoreAccess.URL_VALIDITY.dividedBy(job.retries())) > 0)
                .orElse(!hasCustomImage);
    return lateRetry || ((draft.placement().requeues() || teamwork.isElastic()) && !hasCustomImage);
  }

  private void checkDestinations(DataLayout data, boolean workdirGoesToVolume) {
    for (RunnerPlan.Upload output : data.outputs()) {
      output
          .ownFolder()
          .ifPresent(folder -> access.requireWritable(draft.requireReachable("outputs", folder)));
    }
    if (workdirGoesToVolume) {
      throw new InvalidInputException(
          "workdir",
          "is "
              + tooLarge()
              + ", and cannot be sent to a results root on a volume; put it on the volume, or in the image");
    }
  }

  /**
   * Plans how the ranks restart together. A queue's preemptions look like any other loss, so they
   * get extra attempts and do not use up the job's retries.
   */
  private Optional<RunnerPlan.Group> groupFor(DataLayout data) {
    JobSpec job = draft.job();
    boolean requeued =
        draft.placement().requeues() && (job.retries() > 0 || !data.outputs().isEmpty());
    int attempts =
        1
            + job.retries()
            + (requeued ? MAX_RETRIES : 0)
            + (teamwork.isElastic() ? RunnerPlan.Group.FREE_CHANGES : 0);
    return draft.can(Capability.RESTARTS) && !draft.isProbe() && attempts > 1
        ? Optional.of(
            new RunnerPlan.Group(
                job.numNodes(),
                attempts,
                teamwork.leastNodes(),
                teamwork.rendezvous().growInterval()))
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
          .or(() -> settings.defaultResultsRoot(draft.placement(), access.stores()))
          .map(uri -> draft.requireReachable("results_root", access.stores().usable(uri)));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(Settings.RESULTS_ROOT, String.valueOf(e.getMessage()));
    }
  }

  private InvalidInputException noRoot() {
    String need =
        switch (Collections.min(duties)) {
          case OUTPUTS -> "the job's outputs and logs have nowhere to go";
          case LOGS -> "the job's logs have nowhere to go";
          case RETRIES ->
              "the ranks of a job with retries talk through the results root, and there is none";
          case ELASTICITY ->
              "the ranks of a job with min_nodes talk through the results root, and there is none";
          case LINK ->
              "the runner, through which the launcher '%s' reaches the other nodes, has nowhere to be stored"
                  .formatted(draft.job().launcher());
          case STALLS ->
              "a job with a stall_timeout keeps its logs in the results root, and there is none";
          case WORKDIR ->
              "the workdir is %s, even without what .gitignore excludes, and has nowhere to be stored"
                  .formatted(tooLarge());
          case INPUTS -> "the runner, which fetches the inputs, has nowhere to be stored";
        };
    String ofStores = access.stores().resultsRootVariables().map(" or "::concat).collect(joining());
    return new InvalidInputException(
        "results_root", need + ". Set results_root, " + Settings.RESULTS_ROOT + ofStores);
  }

  private String tooLarge() {
    return "over %d KiB or %d files"
        .formatted(draft.maxShippedKibibytes(), LaunchPlanner.MAX_SHIPPED_FILES);
  }

  /**
   * Returns the results root if it is writable. A job that only reads inputs can do without one,
   * because its bucket may be read-only.
   */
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
