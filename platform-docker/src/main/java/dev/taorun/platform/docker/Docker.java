package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.spi.ChildProcess;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.PlatformContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The user's {@code docker} command, which brings their contexts, their registry logins and {@code
 * ssh://} with it.
 *
 * @param endpoint a host, or the name of a context
 */
record Docker(String endpoint, Map<String, String> environment) {
  private static final Pattern UNREACHABLE =
      Pattern.compile(
          "Cannot connect to the Docker daemon|error during connect|failed to connect to the docker API|unexpected EOF");
  private static final Pattern CURRENT_CONTEXT =
      Pattern.compile("\"currentContext\"\\s*:\\s*\"([^\"]+)\"");
  private static final int NOT_INSTALLED = 127;

  /** Work on one of the command's streams. */
  interface Pipe {
    void use(Process command) throws IOException;
  }

  /**
   * Chooses the daemon as the command would, so that the history finds it again after the user has
   * switched to another.
   */
  static Docker of(PlatformContext context) {
    String endpoint =
        context
            .target()
            .context()
            .or(() -> context.variable("DOCKER_HOST"))
            .or(() -> context.variable("DOCKER_CONTEXT"))
            .or(() -> currentContext(context))
            .orElse("default");
    Map<String, String> environment = new HashMap<>(context.environment());
    environment.keySet().removeAll(Set.of("DOCKER_HOST", "DOCKER_CONTEXT"));
    return new Docker(endpoint, environment);
  }

  List<String> command(List<String> arguments) {
    return Stream.concat(
            Stream.of("docker", (endpoint.contains("://") ? "--host=" : "--context=") + endpoint),
            arguments.stream())
        .toList();
  }

  String run(String... arguments) {
    return run(List.of(arguments));
  }

  /** Returns what the command prints. */
  String run(List<String> arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    run(arguments, command -> command.getInputStream().transferTo(output));
    return output.toString(UTF_8);
  }

  /**
   * As {@link #run(List)}, for objects that may be gone. It returns what the command has printed
   * about the others.
   */
  String runOnPresent(List<String> arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try {
      run(arguments, command -> command.getInputStream().transferTo(output));
    } catch (PlatformException e) {
      if (!String.valueOf(e.getMessage())
              .matches("(?si).*(no such|not found|is not running|already in progress).*")
          || e.isUnreachable()) {
        throw e;
      }
    }
    return output.toString(UTF_8);
  }

  /** The pipe runs on a thread of its own, since a read from a process cannot be interrupted. */
  void run(List<String> arguments, Pipe pipe) {
    Process command = start(arguments);
    FutureTask<String> errors =
        new FutureTask<>(() -> new String(command.getErrorStream().readAllBytes(), UTF_8).strip());
    FutureTask<Optional<IOException>> work =
        new FutureTask<>(
            () -> {
              try (OutputStream input = command.getOutputStream()) {
                pipe.use(command);
                input.flush();
                return Optional.empty();
              } catch (IOException e) {
                return Optional.of(e);
              }
            });
    Parallel.daemon("taorun-docker-errors", errors);
    Parallel.daemon("taorun-docker", work);
    try {
      Optional<IOException> broken = work.get();
      if (broken.isPresent() && !command.waitFor(1, TimeUnit.SECONDS)) {
        command.toHandle().destroy();
      }
      int code = command.waitFor();
      if (code != 0 || broken.isPresent()) {
        throw failure(
            arguments.get(0),
            code,
            (broken.map(IoErrors::describe).orElse("") + " " + errors.get()).strip());
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw PlatformException.unanswered("Interrupted while waiting for Docker.", e);
    } finally {
      command.destroy();
    }
  }

  private Process start(List<String> arguments) {
    try {
      return ChildProcess.builder(command(arguments), environment).start();
    } catch (IOException e) {
      throw PlatformException.refused("Cannot start docker: " + IoErrors.describe(e), e);
    }
  }

  private PlatformException failure(String verb, int code, String errors) {
    String said = errors.replaceAll("(docker: |Error: |Error response from daemon: )", "");
    if (code == NOT_INSTALLED && errors.endsWith("docker: not found")) {
      return PlatformException.refused(
          "The docker command is missing from the PATH. Install Docker's client.");
    }
    if (said.contains("could not select device driver")) {
      return PlatformException.refused(
          "Docker cannot give a container a GPU, since NVIDIA's runtime is missing. Install the NVIDIA Container Toolkit on the daemon's machine and restart Docker, or run with --gpus 0.");
    }
    if (said.contains("/bin/bash") && said.contains("no such file")) {
      return PlatformException.refused(
          "The image has no /bin/bash, which taorun needs. Add bash to it, or use another.");
    }
    return UNREACHABLE.matcher(said).find()
        ? PlatformException.unreachable("Cannot reach Docker at " + endpoint + ": " + said, null)
        : PlatformException.refused("'docker " + verb + "' failed: " + said);
  }

  private static Optional<String> currentContext(PlatformContext context) {
    Path config =
        Path.of(
            context
                .variable("DOCKER_CONFIG")
                .orElse(context.variable("HOME").orElse("") + "/.docker"),
            "config.json");
    try {
      return CURRENT_CONTEXT
          .matcher(Files.readString(config))
          .results()
          .map(found -> found.group(1))
          .findFirst();
    } catch (IOException noConfig) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return endpoint;
  }
}
