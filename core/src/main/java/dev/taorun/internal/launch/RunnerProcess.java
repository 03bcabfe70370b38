package dev.taorun.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.loader.PluginLoader;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.model.Location;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Launch;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Variables;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Plans how the runner's Java process is started, and how its jars get to it. */
record RunnerProcess(Draft draft, StoreAccess access, Packer packer, boolean hasCustomImage) {
  private static final String UNPACKED_PLUGINS =
      RunnerProgram.UNPACKED_BUNDLE + "/" + RunnerProgram.BUNDLED_PLUGINS + "/";
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          // With no limit on its processor, the JVM would size its threads for the whole node.
          "-XX:ActiveProcessorCount=2",
          // The first address would otherwise be an IPv4 one, even in a pod that has only IPv6.
          "-Djava.net.preferIPv6Addresses=system",
          "-Xmx320m",
          "-XX:+ExitOnOutOfMemoryError",
          "-Dslf4j.internal.verbosity=ERROR");

  /**
   * A planned process.
   *
   * @param bundle where its jars are stored, if they are
   */
  record Planned(Launch.Program program, Optional<Location> bundle) {}

  /**
   * Restricts the JVM's optimizing compiler, C2, to digests and ciphers, for which only C2 uses the
   * processor's special instructions. For all other code, C2 and the profiling that feeds it cost a
   * runner more than they save.
   */
  private List<String> javaOptions() {
    String directives =
        draft.ship(
            "runner/compilers.json", resource(RunnerProcess.class, "compilers.json"), false, false);
    Stream<String> forTransfers =
        new String(resource(RunnerProcess.class, "transfer.options"), UTF_8)
            .lines()
            .filter(line -> line.startsWith("-"));
    return Stream.of(
            JAVA_OPTIONS.stream(),
            forTransfers,
            Stream.of("-XX:CompilerDirectivesFile=" + directives))
        .flatMap(options -> options)
        .toList();
  }

  /**
   * Plans the process. {@code locations} are all that the runner will access, and {@code root} is a
   * results root in which the client can store the runner's jars.
   */
  Planned plan(
      RunnerPlan plan, List<Location> locations, Optional<Location> root, Variables variables) {
    List<String> arguments =
        List.of(draft.ship("runner/plan.json", plan.encode(), false, false), scratch());

    List<StorageBackend> backends =
        locations.stream()
            .map(access.stores()::backendOf)
            .distinct()
            .sorted(comparing(StorageBackend::id))
            .toList();
    Packer.Runner runner =
        packer.findRunner(backends, plan.inputs().stream().anyMatch(RunnerPlan.Input::unpack));
    return draft.runnerIsElsewhere()
        ? elsewhere(runner, arguments, root, variables)
        : new Planned(onThisMachine(runner, arguments, variables), Optional.empty());
  }

  private String scratch() {
    return draft.placement().bareRunnerScratch().orElse(draft.placement().scratchDirectory());
  }

  private Launch.Program onThisMachine(
      Packer.Runner runner, List<String> arguments, Variables variables) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(javaOptions());
    String classPath =
        runner.jars().stream().map(Path::toString).collect(joining(File.pathSeparator));
    command.addAll(List.of("-cp", classPath, runner.program().mainClass().getName()));
    command.addAll(arguments);
    runner.plugins().forEach(plugin -> command.add(plugin.folder().toString()));
    return new PlannedLaunch.PlannedProgram(command, variables.plain(), variables.secret());
  }

  private Planned elsewhere(
      Packer.Runner found, List<String> arguments, Optional<Location> root, Variables variables) {
    RunnerProgram runner = found.program();
    List<PluginLoader> plugins = found.plugins();
    Map<String, String> secret = new LinkedHashMap<>(variables.secret());
    Map<String, String> plain = new LinkedHashMap<>(variables.plain());
    Optional<Location> ownFolder = draft.placement().ownFolder();
    Optional<Location> home = ownFolder.or(() -> root);
    String digest = home.map(folder -> packer.pack(found, folder)).orElse("none");
    Optional<Location> bundle = home.map(folder -> ResultsLayout.blob(folder, digest));
    if (ownFolder.isPresent()) {
      plain.put(RunnerProgram.BUNDLE_FILE_VARIABLE, "/" + bundle.orElseThrow().path());
    } else {
      bundle
          .flatMap(access::temporaryUrl)
          .ifPresent(url -> secret.put(RunnerProgram.BUNDLE_URL_VARIABLE, url));
    }
    boolean fetchable =
        ownFolder.isPresent() || secret.containsKey(RunnerProgram.BUNDLE_URL_VARIABLE);
    if (!hasCustomImage && !fetchable) {
      throw new InvalidInputException(
          "results_root",
          "this store gives no URL from which a rank could fetch the runner; set "
              + RunnerProgram.IMAGE_VARIABLE
              + " to an image that holds it (see docs/runner.md)");
    }
    // A custom runner image may lack the plugins, so the bundle is used whenever it can be fetched.
    boolean bundled = !plugins.isEmpty() && fetchable;
    shipBootstrap(runner);
    String script =
        String.join(
            "\n",
            "contained=" + (draft.placement().bareRunnerScratch().isPresent() ? "" : "1"),
            "options=(" + Bash.words(javaOptions()) + ")",
            "installed=" + Bash.quote(bundled ? "" : RunnerProgram.INSTALLED_JARS),
            "bootstrap=(-cp "
                + Bash.words(
                    List.of(
                        draft.placement().filesDirectory() + "/runner",
                        runner.bootstrapClass().getName(),
                        digest))
                + ")",
            Bash.script(RunnerProcess.class.getResourceAsStream("start-runner.sh")));
    List<String> command =
        new ArrayList<>(List.of("/bin/bash", "-c", script, "taorun", runner.mainClass().getName()));
    command.addAll(arguments);
    for (int i = 0; i < plugins.size(); i++) {
      command.add(
          bundled
              ? String.join("/", scratch(), UNPACKED_PLUGINS + i)
              : RunnerProgram.INSTALLED_PLUGINS + "/" + plugins.get(i).folder().getFileName());
    }
    return new Planned(new PlannedLaunch.PlannedProgram(command, plain, secret), bundle);
  }

  private void shipBootstrap(RunnerProgram runner) {
    Stream.concat(Stream.of(runner.bootstrapClass()), runner.bootstrapLibrary().stream())
        .flatMap(type -> Stream.of(type.getNestMembers()))
        .forEach(
            type -> {
              String file = "/" + type.getName().replace('.', '/') + ".class";
              draft.ship("runner" + file, resource(type, file), false, false);
            });
  }

  private static byte[] resource(Class<?> type, String path) {
    try (InputStream bytes = requireNonNull(type.getResourceAsStream(path))) {
      return bytes.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
