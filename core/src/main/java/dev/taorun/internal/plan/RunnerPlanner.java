package dev.taorun.internal.plan;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.InstalledJars;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.plugin.ResultsRoots;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Variables;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Plans the runner that goes beside each rank of one job. */
final class RunnerPlanner {
  private static final String IMAGE_VARIABLE = "TAORUN_RUNNER_IMAGE";
  private static final String STOCK_IMAGE = "eclipse-temurin:21-jre";
  private static final Duration DEFAULT_SYNC_INTERVAL = Duration.ofSeconds(30);
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Xmx256m",
          "-XX:+ExitOnOutOfMemoryError",
          "-Dslf4j.internal.verbosity=ERROR");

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
      Duration syncInterval) {}

  private record Site(boolean remote, boolean ownIdentity) implements RunnerSite {}

  RunnerPlanner(Draft draft, StoreAccess access, Settings settings) {
    this.draft = draft;
    this.access = access;
    this.settings = settings;
    this.containers = draft.can(Capability.CONTAINERS);
    this.customImage = settings.variable(IMAGE_VARIABLE);
  }

  static String image(Settings settings) {
    return settings.variable(IMAGE_VARIABLE).orElse(STOCK_IMAGE);
  }

  /** The workdir is one that must go through the results root. */
  Planned plan(DataLayout data, List<Launch.SharedPath> mounts, Optional<Workdir> workdir) {
    JobSpec job = draft.job();
    boolean mustStore =
        !data.outputs().isEmpty()
            || job.keepLogs()
            || workdir.isPresent()
            || (containers && customImage.isEmpty());
    Optional<Location> root =
        mustStore
            ? Optional.of(requireRoot(!data.outputs().isEmpty(), workdir.isPresent()))
            : writableRoot();
    data.outputs().forEach(output -> output.ownFolder().ifPresent(access::requireWritable));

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
            draft.isProbe());
    List<String> arguments =
        List.of(
            draft.ship("runner/plan.json", plan.encode(), false, false),
            draft.placement().scratchDirectory());

    List<Location> locations = Stream.concat(data.locations(), root.stream()).toList();
    Variables variables =
        access
            .stores()
            .jobVariables()
            .and(
                access.runnerVariables(
                    locations, new Site(containers, draft.placement().ownIdentity())));
    RunnerProgram runner =
        ServiceLoader.load(RunnerProgram.class)
            .findFirst()
            .orElseThrow(
                () ->
                    new TaorunException(
                        "This job moves data, and the runner is not installed. Add the taorun-runner module."));
    List<Path> jars = InstalledJars.neededBy(classesFor(runner, locations));
    Launch.Program program =
        containers
            ? inContainer(runner, jars, arguments, root, variables)
            : onThisMachine(runner, jars, arguments, variables);
    return new Planned(
        new PlannedLaunch.PlannedSidecar(image(settings), program, mounts),
        root,
        variables,
        interval);
  }

  private List<Class<?>> classesFor(RunnerProgram runner, List<Location> locations) {
    List<Class<?>> classes = new ArrayList<>(List.of(runner.mainClass(), RunnerPlan.class));
    locations.stream()
        .map(access.stores()::backendOf)
        .distinct()
        .sorted(comparing(StorageBackend::id))
        .forEach(backend -> classes.add(backend.getClass()));
    return classes;
  }

  private static Launch.Program onThisMachine(
      RunnerProgram runner, List<Path> jars, List<String> arguments, Variables variables) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(JAVA_OPTIONS);
    command.addAll(
        List.of(
            "-cp",
            jars.stream().map(Path::toString).collect(joining(File.pathSeparator)),
            runner.mainClass().getName()));
    command.addAll(arguments);
    return new PlannedLaunch.PlannedProgram(command, variables.plain(), variables.secret());
  }

  private Launch.Program inContainer(
      RunnerProgram runner,
      List<Path> jars,
      List<String> arguments,
      Optional<Location> root,
      Variables variables) {
    Map<String, String> secret = new LinkedHashMap<>(variables.secret());
    String digest = "none";
    if (root.isPresent()) {
      digest = draft.attach(Archive.ofClassPath(jars)).sha256();
      access
          .temporaryUrl(ResultsLayout.blob(root.get(), digest))
          .ifPresent(url -> secret.put(RunnerProgram.BUNDLE_URL_VARIABLE, url));
    }
    if (customImage.isEmpty() && !secret.containsKey(RunnerProgram.BUNDLE_URL_VARIABLE)) {
      throw new InvalidInputException(
          "results_root",
          "this store gives no URL from which a pod could fetch the runner; set "
              + IMAGE_VARIABLE
              + " to an image that holds it (see docs/runner.md)");
    }
    String bootstrap = runner.bootstrapClass().getName().replace('.', '/') + ".class";
    draft.ship("runner/" + bootstrap, classFile(runner.bootstrapClass(), bootstrap), false, false);
    String script =
        String.join(
            "\n",
            "options=(" + Bash.words(JAVA_OPTIONS) + ")",
            "installed=" + Bash.quote(RunnerProgram.INSTALLED_JARS),
            "bootstrap=(-cp "
                + Bash.words(
                    List.of(
                        draft.placement().filesDirectory() + "/runner",
                        runner.bootstrapClass().getName(),
                        digest))
                + ")",
            Bash.script(RunnerPlanner.class.getResourceAsStream("start-runner.sh")));
    List<String> command =
        new ArrayList<>(List.of("/bin/bash", "-c", script, "taorun", runner.mainClass().getName()));
    command.addAll(arguments);
    return new PlannedLaunch.PlannedProgram(command, variables.plain(), secret);
  }

  private static byte[] classFile(Class<?> type, String path) {
    try (InputStream bytes = requireNonNull(type.getResourceAsStream("/" + path))) {
      return bytes.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
          .map(uri -> DataRules.usable(uri, access.stores(), containers));
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(ResultsRoots.VARIABLE, String.valueOf(e.getMessage()));
    }
  }

  private Location requireRoot(boolean forOutputs, boolean forWorkdir) {
    JobSpec job = draft.job();
    String need = "the runner, which fetches the inputs, has nowhere to be stored";
    if (forOutputs || job.keepLogs()) {
      need = "the job's " + (forOutputs ? "outputs and logs" : "logs") + " have nowhere to go";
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
