package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Programs;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates all of a job's containers, and only then starts them. */
record DockerPlan(
    Containers containers,
    Docker docker,
    Luggage luggage,
    DockerSession session,
    Consumer<String> notices)
    implements Platform.Plan {
  private static final Duration LONGEST_CREATION = Duration.ofMinutes(1);

  @Override
  public List<Value> resources() {
    Launch launch = containers.launch();
    List<String> gpus =
        IntStream.range(0, launch.job().gpuCount() * launch.job().numNodes())
            .mapToObj(Integer::toString)
            .toList();
    Stream<List<String>> commands =
        ranks().stream()
            .flatMap(
                rank ->
                    Stream.concat(
                        launch.runner().map(runner -> containers.runner(rank, runner)).stream(),
                        Stream.of(containers.rank(rank, share(gpus, rank), "VOLUME"))));
    return List.of(
        Value.emptyMapping()
            .with("kind", Value.of("DockerJob"))
            .with("daemon", Value.of(docker.endpoint()))
            .with("docker", new Value.Sequence(commands.<Value>map(Value::ofTexts).toList()))
            .with(
                "files",
                Value.ofTexts(launch.files().stream().map(Launch.ShippedFile::path).toList()))
            .with("env", Programs.maskedVariables(launch.main()))
            .with("command", Value.ofTexts(launch.main().command())));
  }

  @Override
  public void submit() {
    submitUnless(() -> false);
  }

  @Override
  public boolean submitUnless(BooleanSupplier canceled) {
    Launch launch = containers.launch();
    List<Container> earlier = launch.isRepeatable() ? Container.of(docker, launch.id()) : List.of();
    if (isFinished(earlier)) {
      return true;
    }
    Gpus gpus = new Gpus(docker, launch.id(), containers.options());
    List<String> chosen = gpus.choose();
    try {
      if (containers.options().needsOwnNetwork()) {
        createNetwork();
      }
      ranks().forEach(rank -> create(rank, share(chosen, rank)));
      gpus.requireStillFree(chosen);
      if (canceled.getAsBoolean()) {
        return false;
      }
      docker.run(
          Stream.of(
                  Stream.of("start"),
                  ranks().stream()
                      .filter(unused -> launch.runner().isPresent())
                      .map(containers::runnerName),
                  ranks().stream().map(containers::rankName))
              .flatMap(words -> words)
              .toList());
      return true;
    } catch (PlatformException e) {
      // A name that is taken means that another process is submitting this very job.
      if (!e.isUnreachable()
          && !String.valueOf(e.getMessage()).matches("(?s).*already (in use|exists).*")) {
        session.discard(launch.id());
      }
      throw e;
    }
  }

  /**
   * Finishes an earlier try that had begun to start the containers, and removes one that was cut
   * off before that.
   */
  private boolean isFinished(List<Container> earlier) {
    if (earlier.stream().anyMatch(Container::hasStarted)) {
      earlier.stream()
          .filter(container -> !container.hasStarted())
          .sorted(Comparator.comparing(Container::isRank))
          .forEach(container -> docker.run("start", container.id()));
      return true;
    }
    if (earlier.stream()
        .anyMatch(
            container -> container.createdAt().plus(LONGEST_CREATION).isAfter(Instant.now()))) {
      throw PlatformException.full(
          "Another process may still be submitting this job. Try again in a minute.");
    }
    if (!earlier.isEmpty()) {
      session.discard(containers.launch().id());
    }
    return false;
  }

  /**
   * A network outlives a job whose end no client has seen, and the daemon has room for only a few.
   */
  private void createNetwork() {
    JobId id = containers.launch().id();
    List<String> create =
        List.of(
            "network",
            "create",
            "--label=" + Container.JOB_LABEL + "=" + id,
            Containers.networkOf(id));
    try {
      docker.run(create);
    } catch (PlatformException first) {
      session.list(JobQuery.all());
      docker.run(create);
    }
  }

  /**
   * The files go in through the first container, since the second needs some of them in order to be
   * created.
   */
  private void create(int rank, List<String> gpus) {
    Launch launch = containers.launch();
    if (launch.runner().isEmpty()) {
      createFrom(launch.job().image().orElseThrow(), containers.rank(rank, gpus, ""));
      Parcel.send(docker, containers.rankName(rank), parcel -> pack(rank, parcel));
      return;
    }
    createFrom(launch.runner().get().image(), containers.runner(rank, launch.runner().get()));
    Parcel.send(docker, containers.runnerName(rank), parcel -> pack(rank, parcel));
    String scratch =
        docker
            .run("volume", "inspect", "--format={{.Mountpoint}}", containers.scratchVolume(rank))
            .strip();
    createFrom(launch.job().image().orElseThrow(), containers.rank(rank, gpus, scratch));
  }

  private void createFrom(String image, List<String> command) {
    try {
      docker.run(command);
    } catch (PlatformException e) {
      if (!String.valueOf(e.getMessage()).matches("(?si).*(no such image|image not known).*")) {
        throw e;
      }
      notices.accept("Pulling " + image + ".");
      pull(image);
      docker.run(command);
    }
  }

  private void pull(String image) {
    try {
      docker.run("pull", "--quiet", "--", image);
    } catch (PlatformException e) {
      throw e.isUnreachable()
          ? e
          : PlatformException.refused(
              e.getMessage()
                  + "\nCheck the image's name. If it is private, run 'docker login' for its registry.",
              e);
    }
  }

  private void pack(int rank, Parcel parcel) throws IOException {
    Launch launch = containers.launch();
    parcel.folder(Containers.SCRATCH + "/control");
    parcel.folder(Containers.SCRATCH + "/work");
    for (Launch.SharedPath shared :
        launch.runner().map(Launch.Sidecar::sharedPaths).orElse(List.of())) {
      if (shared.folder()) {
        parcel.folder(Containers.SCRATCH + "/" + shared.place());
      } else {
        parcel.blank(Containers.SCRATCH + "/" + shared.place());
      }
    }
    if (rank == 0) {
      packShared(launch, parcel);
    }
  }

  /** Secrets are in files, since {@code docker inspect} shows a container's variables. */
  private void packShared(Launch launch, Parcel parcel) throws IOException {
    parcel.folder(Containers.JOB_FOLDER + "/state");
    for (Map.Entry<String, String> script : containers.scripts().entrySet()) {
      parcel.file(script.getKey(), script.getValue().getBytes(UTF_8), false);
    }
    for (Launch.ShippedFile file : launch.files()) {
      parcel.file(
          Containers.JOB_FOLDER + "/files/" + file.path(), file.content(), file.isExecutable());
    }
    parcel.file(
        Containers.secretsFile("main"), Programs.secrets(launch.main().secretVariables()), false);
    if (launch.runner().isPresent()) {
      parcel.file(
          Containers.secretsFile("runner"),
          Programs.secrets(launch.runner().get().program().secretVariables()),
          false);
      luggage.pack(launch, launch.runner().get(), parcel);
    }
  }

  private List<Integer> ranks() {
    return IntStream.range(0, containers.launch().job().numNodes()).boxed().toList();
  }

  private List<String> share(List<String> gpus, int rank) {
    int each = containers.launch().job().gpuCount();
    return gpus.subList(rank * each, (rank + 1) * each);
  }

  @Override
  public String toString() {
    return "DockerPlan[" + containers.launch().id() + "]";
  }
}
