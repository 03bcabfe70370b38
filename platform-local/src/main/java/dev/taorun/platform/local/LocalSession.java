package dev.taorun.platform.local;

import dev.taorun.PlatformException;
import dev.taorun.model.Check;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.ChildProcess;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Launch;
import dev.taorun.spi.LogFile;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Tunnel;
import dev.taorun.spi.Watch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The local jobs under one {@code TAORUN_HOME}. */
final class LocalSession implements Platform.Session {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private final PlatformContext context;

  LocalSession(PlatformContext context) {
    this.context = context;
  }

  @Override
  public Target target() {
    return Target.of(LocalPlatform.ID);
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    // The two relative paths start at a rank's work folder.
    return Placement.builder(
            Collections.nCopies(job.numNodes(), "127.0.0.1"),
            Supervisor.RANK_VARIABLE,
            folder(id).files().toString(),
            "..")
        .ownIdentity(true)
        .defaultResultsRoot(
            Location.parse("file://" + context.stateDirectory().resolve(".results")))
        .reportFile("../" + RankFolder.REPORT)
        .freePort(freePort())
        .gracePeriod(LocalPlatform.gracePeriod(job))
        .build();
  }

  @Override
  public Platform.Plan plan(Launch launch) {
    return new LocalPlan(launch, folder(launch.id()), context.environment());
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    return io(() -> folder(id).observe());
  }

  @Override
  public List<Observation> list(JobQuery query) {
    return io(() -> JobFolder.idsIn(context.stateDirectory())).stream()
        .flatMap(id -> observe(id).stream())
        .toList();
  }

  @Override
  public Watch watch(JobId id) {
    return Watch.polling(() -> observe(id), POLL_INTERVAL);
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    RankFolder folder = folder(id).rank(rank.rank());
    LogFile log = (offset, length) -> io(() -> folder.readLog(offset, length));
    return log.send(rank.rank(), query, sink);
  }

  @Override
  public Optional<Instant> lastOutputAt(JobId id, RankObservation rank) {
    return io(() -> RankFolder.modifiedAt(folder(id).rank(rank.rank()).log()));
  }

  @Override
  public RankProcess exec(
      JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder(id).rank(rank.rank()).work().toFile());
    builder.environment().clear();
    builder.environment().putAll(context.environment());
    return io(() -> ChildProcess.start(builder, streams));
  }

  @Override
  public Tunnel tunnel(JobId id, RankObservation rank, int port) {
    return new LoopbackTunnel(port);
  }

  @Override
  public void cancel(JobId id) {
    io(() -> folder(id).cancel());
  }

  @Override
  public void discard(JobId id) {
    String remark = folder(id).discard();
    if (!remark.isEmpty()) {
      context.notice("Job " + id + " was not removed" + remark);
    }
  }

  @Override
  public List<Check> checkTarget(CheckRequest request) {
    return List.of(
        Files.isExecutable(Path.of("/bin/bash"))
            ? Check.ok("bash", "/bin/bash is there")
            : Check.fail("bash", "there is no /bin/bash", "Install bash."));
  }

  private JobFolder folder(JobId id) {
    return new JobFolder(id, context.stateDirectory().resolve(id.value()));
  }

  /** Local jobs share one network, so each needs a rendezvous port of its own. */
  private static int freePort() {
    return io(
        () -> {
          try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
          }
        });
  }

  private interface Io<T> {
    T run() throws IOException;
  }

  private static <T> T io(Io<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw PlatformException.refused("The local platform failed: " + IoErrors.describe(e), e);
    }
  }
}
