package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import dev.taorun.PlatformException;
import dev.taorun.TaorunException;
import dev.taorun.model.Check;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.ChildProcess;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Launch;
import dev.taorun.spi.LineSplitter;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Watch;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The jobs of one daemon. */
final class DockerSession implements Platform.Session {
  private static final Duration LONGEST_UNWATCHED = Duration.ofSeconds(5);

  private final PlatformContext context;
  private final Docker docker;
  private final Luggage luggage;

  DockerSession(PlatformContext context) {
    this.context = context;
    this.docker = Docker.of(context);
    this.luggage = new Luggage(docker, context);
  }

  @Override
  public Target target() {
    return new Target(DockerPlatform.ID, Optional.of(docker.endpoint()), Optional.empty());
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    return Containers.placement(
        id,
        new DockerOptions(job),
        Location.parse("file://" + context.stateDirectory().resolve("results")));
  }

  @Override
  public Optional<StorageBackend.Store> files(JobId id) {
    return luggage.files(id);
  }

  @Override
  public Platform.Plan plan(Launch launch) {
    return new DockerPlan(
        new Containers(launch, new DockerOptions(launch.job())),
        docker,
        luggage,
        this,
        context::notice);
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    return observe(new Snapshot(id, Container.of(docker, id)), List.of(Containers.networkOf(id)));
  }

  @Override
  public List<Observation> list(JobQuery query) {
    List<String> networks =
        docker
            .run("network", "ls", "--format={{.Name}}", "--filter=label=" + Container.JOB_LABEL)
            .lines()
            .toList();
    return Container.find(docker, "label=" + Container.JOB_LABEL).stream()
        .collect(groupingBy(Container::job))
        .entrySet()
        .stream()
        .flatMap(
            job ->
                observe(new Snapshot(new JobId(job.getKey()), job.getValue()), networks).stream())
        .toList();
  }

  /**
   * The daemon's events prompt a fresh look, since each look costs a connection if the daemon is
   * far.
   */
  @Override
  public Watch watch(JobId id) {
    Semaphore changes = new Semaphore(1);
    Thread listener = Parallel.daemon("taorun-docker-events", () -> listen(id, changes));
    return new Watch() {
      private Optional<Observation> seen = Optional.empty();
      private Deadline stale = Deadline.after(Duration.ZERO);

      @Override
      public Optional<Observation> next(Duration patience) throws InterruptedException {
        if (changes.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS) || stale.hasPassed()) {
          changes.drainPermits();
          stale = Deadline.after(Duration.ZERO);
          seen = observe(id);
          stale = Deadline.after(LONGEST_UNWATCHED);
        }
        return seen;
      }

      @Override
      public void close() {
        listener.interrupt();
      }
    };
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    Optional<String> container = containerOf(id, rank);
    if (container.isEmpty()) {
      return false;
    }
    List<String> command =
        List.of(
            "logs",
            "--follow=" + query.follow(),
            "--tail=" + (query.tail().isPresent() ? query.tail().getAsInt() : "all"),
            container.get());
    LineSplitter lines = new LineSplitter(text -> sink.accept(LogLine.of(rank.rank(), text)));
    try {
      docker.run(
          command,
          process -> {
            while (lines.readFrom(process.getInputStream())) {
              sink.flush();
            }
            lines.finish();
            sink.flush();
          });
    } catch (PlatformException e) {
      if (!Thread.currentThread().isInterrupted()) {
        throw e;
      }
    }
    return true;
  }

  @Override
  public RankProcess exec(
      JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
    Stream<String> exec =
        Stream.of(
            "exec",
            "--interactive",
            "--tty=" + streams.terminal().isPresent(),
            containerOf(id, rank).orElse(rank.name()));
    try {
      return ChildProcess.start(
          ChildProcess.builder(
              docker.command(Stream.concat(exec, command.stream()).toList()), docker.environment()),
          streams);
    } catch (IOException e) {
      throw PlatformException.refused("Cannot start docker: " + IoErrors.describe(e), e);
    }
  }

  @Override
  public void cancel(JobId id) {
    Snapshot job = new Snapshot(id, Container.of(docker, id));
    if (job.containers().stream()
        .filter(Container::isRank)
        .anyMatch(container -> !container.hasStarted())) {
      discard(id);
    } else if (!job.isOver() && job.first().isPresent()) {
      if (!job.isCanceled()) {
        docker.run("rename", job.first().get().id(), job.first().get().name() + Container.CANCELED);
      }
      onEach(
          List.of("kill", "--signal=TERM"),
          job.containers().stream()
              .filter(container -> container.isRank() && container.isRunning())
              .map(Container::id));
    }
  }

  @Override
  public void discard(JobId id) {
    luggage.forget(id);
    String ofJob = "--filter=" + Container.filterFor(id);
    // A helper has no label, but it mounts the job's volume as all the others do.
    onEach(
        List.of("rm", "--force", "--volumes"),
        docker.run("ps", "--all", "--quiet", "--filter=volume=" + Containers.volumeOf(id)).lines());
    onEach(List.of("volume", "rm"), docker.run("volume", "ls", "--quiet", ofJob).lines());
    onEach(List.of("network", "rm"), docker.run("network", "ls", "--quiet", ofJob).lines());
  }

  @Override
  public List<Check> checkTarget(CheckRequest request) {
    Check daemon =
        Check.ok(
            "docker",
            "Docker "
                + docker.run("version", "--format={{.Server.Version}}").strip()
                + " at "
                + docker);
    Optional<JobSpec> job =
        request.job().filter(found -> found.gpuCount() > 0 && found.image().isPresent());
    if (job.isEmpty()) {
      return List.of(daemon, Check.skip("gpus", "checked only for a job with an image and GPUs"));
    }
    try {
      return List.of(
          daemon,
          Check.ok(
              "gpus",
              "the job would get "
                  + String.join(
                      ", ",
                      new Gpus(docker, new JobId("doctor"), new DockerOptions(job.get()))
                          .choose())));
    } catch (TaorunException e) {
      return List.of(daemon, Check.fail("gpus", e));
    }
  }

  @Override
  public void close() {
    luggage.close();
  }

  /** Whoever first sees that a job is over frees its network, and brings its results home. */
  private Optional<Observation> observe(Snapshot job, List<String> networks) {
    if (job.first().isEmpty()) {
      return Optional.empty();
    }
    if (job.isOver()) {
      try {
        luggage.bringHome(job.id(), job.door());
      } catch (PlatformException e) {
        context.notice(
            "The results of "
                + job.id()
                + " stay on the daemon's machine for now. "
                + e.getMessage());
      }
      if (job.withRole(Container.rankRole(1)).isPresent()) {
        onEach(
            List.of("network", "rm"),
            networks.stream().filter(Containers.networkOf(job.id())::equals));
      }
    }
    Map<String, String> notes = new ConcurrentHashMap<>();
    if (job.hasFailure() && !job.isCanceled()) {
      Parcel.receive(
          docker,
          job.door().id(),
          Containers.JOB_FOLDER + "/state",
          (name, content) -> notes.put(name, new String(content.readNBytes(1 << 16), UTF_8)));
    }
    return job.observation(notes);
  }

  /** If the listener fails, the watch still looks now and then. */
  private void listen(JobId id, Semaphore changes) {
    try {
      docker.run(
          List.of(
              "events",
              "--since=1m",
              "--format=.",
              "--filter=event=start",
              "--filter=event=die",
              "--filter=event=rename",
              "--filter=" + Container.filterFor(id)),
          process -> {
            while (process.getInputStream().read() >= 0) {
              changes.release();
            }
          });
    } catch (PlatformException e) {
      changes.release();
    }
  }

  /** A cancel changes the name. */
  private Optional<String> containerOf(JobId id, RankObservation rank) {
    return docker
        .run(
            "ps",
            "--all",
            "--quiet",
            "--filter=" + Container.filterFor(id),
            "--filter=label=" + Container.ROLE_LABEL + "=" + Container.rankRole(rank.rank()))
        .lines()
        .findFirst();
  }

  private void onEach(List<String> command, Stream<String> objects) {
    List<String> all = Stream.concat(command.stream(), objects).toList();
    if (all.size() > command.size()) {
      docker.runOnPresent(all);
    }
  }
}
