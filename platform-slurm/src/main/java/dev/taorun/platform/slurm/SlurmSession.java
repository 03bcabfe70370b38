package dev.taorun.platform.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.model.Check;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.RankProcess;
import dev.taorun.model.Reason;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.spi.Bash;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.ChildProcess;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Launch;
import dev.taorun.spi.LogFile;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Shell;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Watch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The user's jobs on one cluster. All requests but {@code exec} share one connection. */
final class SlurmSession implements Platform.Session {
  private static final Duration SHORTEST_POLL = Duration.ofMillis(40);
  private static final Duration LONGEST_POLL = Duration.ofMillis(500);

  private final Login login;
  private final Shell shell;
  private final JobFolders folders;
  private final SlurmQueue queue;
  private volatile Site site = Site.UNKNOWN;

  SlurmSession(PlatformContext context) {
    login = Login.of(context);
    shell = login.openShell();
    folders = new JobFolders(shell);
    queue = new SlurmQueue(shell);
  }

  @Override
  public Target target() {
    return new Target(SlurmPlatform.ID, Optional.of(login.host()), Optional.empty());
  }

  @Override
  public void prepare(JobSpec job) {
    surveyed().requireFit(new SlurmOptions(job));
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    return new Layout(id, new SlurmOptions(job), site).placement();
  }

  @Override
  public Optional<StorageBackend.Store> files(JobId id) {
    return login.host().equals(Login.HERE) ? Optional.empty() : Optional.of(shell.files(""));
  }

  @Override
  public Platform.Plan plan(Launch launch) {
    Layout layout = new Layout(launch.id(), new SlurmOptions(launch.job()), site);
    return new SlurmPlan(
        launch, layout, new Scripts(launch, layout, login.environment()).files(), shell);
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    return folders.read(id).flatMap(this::observe);
  }

  @Override
  public List<Observation> list(JobQuery query) {
    return folders.readAll().stream().flatMap(folder -> observe(folder).stream()).toList();
  }

  /**
   * Reading the folder costs the controller nothing, and a job that has run for a while is read
   * less often.
   */
  @Override
  public Watch watch(JobId id) {
    long start = System.nanoTime();
    Watch unpaced = Watch.polling(() -> observe(id), LONGEST_POLL);
    return patience ->
        unpaced.next(
            Collections.min(
                List.of(patience, SHORTEST_POLL.plusNanos((System.nanoTime() - start) / 40))));
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    LogFile log =
        (offset, length) -> folders.readLog(id, Snapshot.runOf(rank), rank.rank(), offset, length);
    return log.send(rank.rank(), query, sink);
  }

  @Override
  public Optional<Instant> lastOutputAt(JobId id, RankObservation rank) {
    return folders.lastOutputAt(id, Snapshot.runOf(rank), rank.rank());
  }

  @Override
  public RankProcess exec(
      JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
    boolean terminal = streams.terminal().isPresent();
    String arguments =
        "%s/enter.sh %d %d %s %s %s"
            .formatted(
                JobFolders.pathOf(id),
                Snapshot.runOf(rank),
                rank.rank(),
                Bash.quote(rank.node().orElseThrow()),
                terminal ? "--pty" : "--quiet",
                Base64.getEncoder().encodeToString(Bash.words(command).getBytes(UTF_8)));
    try {
      return ChildProcess.start(
          ChildProcess.builder(login.bash(arguments, terminal), login.environment()), streams);
    } catch (IOException e) {
      throw PlatformException.refused("Cannot reach " + login + ": " + IoErrors.describe(e), e);
    }
  }

  @Override
  public void cancel(JobId id) {
    folders.cancel(id);
    queue.expire();
  }

  @Override
  public void discard(JobId id) {
    folders.remove(id);
  }

  @Override
  public List<Check> checkTarget(CheckRequest request) {
    return new SiteChecks(shell, login, surveyed(), request.job()).run();
  }

  @Override
  public void close() {
    shell.close();
  }

  private synchronized Site surveyed() {
    if (site.equals(Site.UNKNOWN)) {
      site = Site.survey(shell, login);
    }
    return site;
  }

  private Optional<Observation> observe(FolderState folder) {
    if (folder.outcome().isPresent()) {
      return Optional.of(Snapshot.ofEnded(folder).observation());
    }
    Optional<SlurmQueue.Entry> queued = queue.find(folder.id());
    if (queued.filter(entry -> !Reasons.hasEnded(entry.state())).isPresent()) {
      return Optional.of(
          new Snapshot(folder, queued, folder.converter().flatMap(queue::peek)).observation());
    }
    // If the job has recorded its own end meanwhile, that line comes first.
    String code =
        queued
            .map(
                entry ->
                    entry.reason().equals("DependencyNeverSatisfied")
                        ? entry.reason()
                        : entry.state())
            .or(
                () ->
                    queue
                        .accountedState(
                            folder.id(),
                            JobDescription.read(folder.id(), folder.description()).createdAt())
                        .filter(Reasons::hasEnded))
            .orElse(Reasons.VANISHED);
    folders.conclude(
        folder.id(),
        new Reason(
            code,
            Reasons.adviceOnEnd(code)
                .map(advice -> advice.text().replaceFirst("\\. .*", ""))
                .orElse("")));
    return folders
        .read(folder.id())
        .filter(now -> now.outcome().isPresent())
        .map(ended -> Snapshot.ofEnded(ended).observation());
  }
}
