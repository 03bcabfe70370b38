package dev.taorun.it.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** The two-node cluster of {@code cluster/cluster}, for machines without Docker. */
public final class ScriptCluster implements TestCluster {
  /** The address at which the cluster's API server reaches the machine that runs the tests. */
  static final String TESTS_ADDRESS = "198.18.0.1";

  private static final String SCRIPT =
      Product.PROJECT.resolve("integration-tests/cluster/cluster").toString();

  private final boolean startedHere;
  private final Map<String, String> environment = new HashMap<>();

  private final Map<Image, FutureTask<Run>> builds = new ConcurrentHashMap<>();

  ScriptCluster() {
    startedHere = script("status").exitCode() != 0;
    Run up = script("up");
    if (up.exitCode() != 0) {
      script("down");
    }
    up.ok();
    for (String line :
        Child.run(
                "env",
                "-i",
                "PATH=" + System.getenv("PATH"),
                "bash",
                "-c",
                "eval \"$1\"; env",
                "-",
                script("env").ok().out())
            .ok()
            .lines()) {
      environment.put(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1));
    }
    environment.keySet().removeAll(Set.of("PWD", "SHLVL", "_"));
  }

  /** Returns the reason why this machine cannot run the cluster, if there is one. */
  static Optional<String> obstacle() {
    Run check = script("check");
    return check.exitCode() == 0 ? Optional.empty() : Optional.of(check.err().strip());
  }

  public static Run script(String... arguments) {
    return Child.run(
        Stream.concat(Stream.of("bash", SCRIPT), Stream.of(arguments)).toArray(String[]::new));
  }

  @Override
  public Map<String, String> environment() {
    return environment;
  }

  /** Only the tests that need an image wait for its build. */
  @Override
  public String image(Image image) {
    String name = image.name().toLowerCase(Locale.ROOT);
    FutureTask<Run> build =
        builds.computeIfAbsent(image, unused -> new FutureTask<>(() -> script("image", name)));
    // Only the first call runs it.
    build.run();
    try {
      build.get().ok();
    } catch (ExecutionException | InterruptedException e) {
      throw new AssertionError("the image " + name + " was not built", e);
    }
    return "images.test/" + name + ":1";
  }

  @Override
  public Run kubectl(Path input, List<String> arguments) {
    ProcessBuilder kubectl =
        new ProcessBuilder(Stream.concat(Stream.of("env", "kubectl"), arguments.stream()).toList());
    kubectl.environment().putAll(environment);
    return Child.run(kubectl.redirectInput(input.toFile()));
  }

  /** A cluster that a developer brought up beforehand stays up. */
  @Override
  public void close() {
    if (startedHere) {
      script("down").ok();
    }
  }
}
