package dev.taorun.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.JobManifest;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.tao.TaoConventions;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.wrapper.Wrapper;
import dev.taorun.model.Command;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Capability;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Variables;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns one validated job into the {@link Launch} that a platform runs. */
public final class LaunchPlanner {
  static final int MAX_SHIPPED_FILES = 1000;
  private static final int MAX_SCRIPTED_ENTRIES = 100;

  /**
   * This is half of Linux's limit for an argument, because a platform may have to escape the text.
   */
  private static final int MAX_INLINE_COMMAND_BYTES = 64 * 1024 - 1;

  private static final Duration LINGER_FOR_LOGS = Duration.ofSeconds(2);
  private static final String WORKDIR_FOLDER = "workdir";
  private static final String PARENT_VARIABLE = "TAORUN_PARENT_CHECKPOINT";

  private final Draft draft;
  private final JobSpec job;
  private final StoreAccess access;
  private final Packer packer;
  private final Settings settings;
  private final Teamwork teamwork;

  /**
   * A launch, and what its submit needs to know.
   *
   * @param spec the job as submitted, less its secrets
   * @param root the results root, if the job stores anything and the client can see it
   * @param records what the client must store before the job starts
   */
  public record Planned(
      Launch launch, Value spec, Optional<Location> root, Map<Location, byte[]> records) {}

  public LaunchPlanner(
      Draft draft,
      DistributedLauncher launcher,
      StoreAccess access,
      Packer packer,
      Settings settings) {
    this.teamwork = Teamwork.of(launcher, draft);
    this.packer = packer;
    this.draft = draft;
    this.job = draft.job();
    this.access = access;
    this.settings = settings;
  }

  public Planned plan() {
    Variables given = access.stores().jobVariables();
    Secrets known = SecretVariables.of(job, settings.environment(), given.secret());
    SpecPlanner.Planned spec =
        new SpecPlanner(draft, access, settings.notices(), teamwork.isElastic()).plan(known);
    List<String> command = command(spec.command(), known);
    DataLayout declared =
        DataLayout.of(job, draft.isolatesRanks(), access.inspect("inputs.", job.inputs()));
    Optional<Location> parent = draft.resolved().parentCheckpoint().map(this::requireReadable);
    DataLayout data = parent.map(declared.and(spec)::andParent).orElseGet(() -> declared.and(spec));
    List<Launch.SharedPath> mounts = declared.mountsWith(spec.mounts());
    Optional<Workdir> workdir = draft.workdir();
    Optional<Workdir> small =
        workdir.filter(folder -> isSmall(folder) && !declared.overlaps(folder));
    boolean workdirIsLarge = workdir.isPresent() && small.isEmpty();
    Optional<RunnerPlanner.Planned> runner = runnerFor(data, mounts, workdirIsLarge, spec);
    boolean together = runner.filter(RunnerPlanner.Planned::restartsTogether).isPresent();
    Rendezvous rendezvous = teamwork.rendezvous();
    Wrapper wrapper = wrapper(runner, together);
    if (!together) {
      wrapper.join(rendezvous);
    }
    // The remarks go into the log too, because a server's caller sees the log but no notices.
    draft.resolved().remarks().forEach(wrapper::say);
    spec.files().ifPresent(wrapper::copySpec);
    parent
        .map(DataLayout::placeOfParent)
        .ifPresent(place -> wrapper.exportPlace(PARENT_VARIABLE, place));
    if (workdir.isPresent() || declared.usesWorkFolder()) {
      wrapper.enterWorkFolder();
    }
    small.ifPresent(folder -> ship(folder, wrapper));
    if (!data.inputs().isEmpty()) {
      wrapper.announceInputs();
    }
    if (teamwork.isElastic()) {
      wrapper.awaitAttempt();
    }
    runner.ifPresent(
        planned -> wrapper.awaitInputs(declared.copiedOutputs(mounts), planned.syncInterval()));
    spec.files().ifPresent(wrapper::resumeFromOwnCheckpoint);
    if (teamwork.isElastic()) {
      wrapper.takeSeat(spec.files());
    }
    wrapper.requireProducts(spec.products());

    if (together) {
      // When the ranks restart together, rank 0's address is not known before this point.
      wrapper.join(rendezvous);
    }
    teamwork.equip(wrapper, together);
    return assemble(wrapper.around(command, job.timeout()), runner, given, data, spec);
  }

  private Planned assemble(
      List<String> program,
      Optional<RunnerPlanner.Planned> runner,
      Variables given,
      DataLayout data,
      SpecPlanner.Planned spec) {
    Optional<Location> root = runner.flatMap(RunnerPlanner.Planned::root);
    Variables stores = runner.map(RunnerPlanner.Planned::storeVariables).orElse(given);
    Secrets secrets = SecretVariables.of(job, settings.environment(), stores.secret());
    Launch.Program main =
        new PlannedLaunch.PlannedProgram(program, variables(stores, secrets), secrets.variables());
    Value submitted = JobWriter.write(draft.submitted(), secrets);
    Optional<ResultsLayout> results = root.map(found -> ResultsLayout.of(found, draft.id()));
    Map<Location, byte[]> records =
        results.map(layout -> toStore(layout, recordsOf(submitted, data, spec))).orElse(Map.of());
    Launch launch =
        new PlannedLaunch(
            draft.id(),
            job,
            draft.origin(),
            main,
            List.copyOf(draft.files()),
            runner.map(
                planned ->
                    root.isPresent() ? masking(secrets, planned.sidecar()) : planned.sidecar()),
            results.map(ResultsLayout::folder),
            runner.filter(RunnerPlanner.Planned::restartsTogether).isPresent(),
            teamwork.leastNodes(),
            job.retries() + (teamwork.isElastic() ? RunnerPlan.Group.FREE_CHANGES : 0));
    return new Planned(launch, submitted, root.filter(found -> !draft.isOnVolume(found)), records);
  }

  private Location requireReadable(Location checkpoint) {
    access.inspect("", Map.of("parent", draft.requireReachable("parent", checkpoint).toString()));
    return checkpoint;
  }

  /** Gives the runner the job's secrets, so that it can keep them out of the log that it stores. */
  private static Launch.Sidecar masking(Secrets secrets, Launch.Sidecar runner) {
    Launch.Program program = runner.program();
    Map<String, String> secret = new LinkedHashMap<>(program.secretVariables());
    secrets
        .variables()
        .forEach((name, value) -> secret.put(RunnerProgram.MASKED_PREFIX + name, value));
    return new PlannedLaunch.PlannedSidecar(
        runner.image(),
        new PlannedLaunch.PlannedProgram(program.command(), program.variables(), secret),
        runner.sharedPaths(),
        runner.sources(),
        runner.destinations());
  }

  private Optional<RunnerPlanner.Planned> runnerFor(
      DataLayout data,
      List<Launch.SharedPath> mounts,
      boolean workdirIsLarge,
      SpecPlanner.Planned spec) {
    Set<RunnerDuty> duties = RunnerDuty.of(job, data, workdirIsLarge, teamwork);
    if (duties.isEmpty()) {
      return Optional.empty();
    }
    List<String> records =
        Stream.concat(
                Stream.of(ResultsLayout.MANIFEST), spec.kept().map(Map.Entry::getKey).stream())
            .toList();
    return Optional.of(
        new RunnerPlanner(draft, teamwork, access, packer, settings, duties)
            .plan(data, mounts, records, spec.actionPlan()));
  }

  private Map<String, byte[]> recordsOf(
      Value submitted, DataLayout data, SpecPlanner.Planned spec) {
    Map<String, byte[]> records = new LinkedHashMap<>();
    List<StoredOutput> outputs = data.outputs().stream().map(RunnerPlan.Upload::output).toList();
    Instant now = draft.createdAt().truncatedTo(ChronoUnit.SECONDS);
    records.put(
        ResultsLayout.MANIFEST,
        new JobManifest(draft.id(), job.numNodes(), now, job.labels(), outputs, submitted)
            .encode());
    spec.kept().ifPresent(kept -> records.put(kept.getKey(), kept.getValue().getBytes(UTF_8)));
    return records;
  }

  /** Ships the records that belong on a volume, and returns the others by their places. */
  private Map<Location, byte[]> toStore(ResultsLayout layout, Map<String, byte[]> records) {
    Map<Location, byte[]> placed = new LinkedHashMap<>();
    records.forEach(
        (name, content) -> {
          if (draft.isOnVolume(layout.folder())) {
            draft.ship(RunnerPlanner.RECORDS_FOLDER + name, content, false, false);
          } else {
            placed.put(layout.record(name), content);
          }
        });
    return placed;
  }

  private Wrapper wrapper(Optional<RunnerPlanner.Planned> runner, boolean together) {
    boolean peersLoseLogs = job.numNodes() > 1 && !draft.can(Capability.DURABLE_LOGS);
    boolean logsAreStored = runner.flatMap(RunnerPlanner.Planned::root).isPresent();
    Duration linger = peersLoseLogs && !logsAreStored ? LINGER_FOR_LOGS : Duration.ZERO;
    Wrapper wrapper = new Wrapper(draft.placement(), job.numNodes(), linger);
    runner.ifPresent(planned -> wrapper.attachRunner(together));
    if (job.numNodes() > 1 || job.timeout().isPresent() || job.stallTimeout().isPresent()) {
      wrapper.dumpStacksOnStop();
    }
    if (job.stallTimeout().isPresent()) {
      wrapper.answerStalls();
    }
    // Ranks that restart together also end together, so none needs to linger.
    if (peersLoseLogs && !together) {
      wrapper.letCulpritsFailFirst();
    }
    return wrapper;
  }

  private Map<String, String> variables(Variables stores, Secrets secrets) {
    Map<String, String> variables = new LinkedHashMap<>(stores.plain());
    variables.putAll(job.envVars());
    variables.putAll(teamwork.rendezvous().variables());
    variables.keySet().removeAll(secrets.variables().keySet());

    variables.put(TaoConventions.JOB_ID_VARIABLE, draft.id().value());
    return Collections.unmodifiableMap(variables);
  }

  /** A command travels as a file when it is too long for an argument, or holds a secret. */
  private List<String> command(Command command, Secrets secrets) {
    List<String> inline;
    String script;
    if (command instanceof Command.Arguments arguments) {
      inline = arguments.values();
      script = "exec -- " + Bash.words(inline);
    } else {
      script = ((Command.Script) command).text();
      inline = List.of("/bin/bash", "-c", "--", script);
    }
    boolean secret = inline.stream().anyMatch(secrets::appearIn);
    byte[] content = script.getBytes(UTF_8);
    if (!secret && content.length <= MAX_INLINE_COMMAND_BYTES) {
      return inline;
    }
    if (content.length > draft.roomForFiles()) {
      throw new InvalidInputException(
          "command",
          "is larger than " + draft.maxShippedKibibytes() + " KiB; move its data into a file");
    }
    return List.of("/bin/bash", draft.ship("command.sh", content, false, secret));
  }

  private boolean isSmall(Workdir workdir) {
    return workdir.size() <= draft.roomForFiles()
        && workdir.files().size() <= MAX_SHIPPED_FILES
        && workdir.links().size() + workdir.bareFolders().size() <= MAX_SCRIPTED_ENTRIES;
  }

  private void ship(Workdir workdir, Wrapper wrapper) {
    for (Workdir.Entry file : workdir.files()) {
      // The files are shipped as secrets, because folders of code often hold a .env file.
      byte[] content = packer.read(workdir, file);
      draft.ship(WORKDIR_FOLDER + "/" + file.path(), content, file.executable(), true);
    }
    wrapper.unpack(workdir, WORKDIR_FOLDER);
  }
}
