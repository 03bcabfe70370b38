package dev.taorun.internal.server;

import static java.util.stream.Collectors.toMap;

import dev.taorun.CredentialException;
import dev.taorun.PlatformException;
import dev.taorun.model.Check;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Changes;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Deposit;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.Tunnel;
import dev.taorun.spi.Watch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Caches the observations of a target's jobs, so that any number of readers cost few requests to
 * the platform. One feed of changes says when an entry is out of date. The job is then read again,
 * instead of being updated from the event, because events about a job's parts can arrive in the
 * wrong order.
 */
final class MirroredSession implements Platform.Session, Changes {
  /**
   * A waiting job is read often, because events and deadlines can change its status without the
   * feed reporting any change.
   */
  private static final Duration FRESH_WHILE_STARTING = Duration.ofSeconds(3);

  private static final Duration FRESH = Duration.ofSeconds(30);

  /** If more jobs than this have changed, one listing is cheaper than reading each of them. */
  private static final int MAX_SINGLE_READS = 8;

  private final Platform.Session platform;
  private final Map<JobId, Entry> entries = new ConcurrentHashMap<>();
  private final BlockingQueue<Observation> lastWords = new LinkedBlockingQueue<>();
  private final AtomicLong clock = new AtomicLong(1);
  private final Object listLock = new Object();
  private final Changes.Feed feed;
  private volatile long allChangedAt = 1;
  private long listedAt;

  /**
   * What is cached for one job. {@code changedAt} and {@code seenAt} are values of {@code clock}.
   */
  private static final class Entry {
    volatile long changedAt;
    volatile long seenAt;
    volatile Optional<Observation> seen = Optional.empty();
    volatile Deadline staleAt = Deadline.after(Duration.ZERO);
    volatile Optional<Map<String, String>> secrets = Optional.empty();
  }

  MirroredSession(Platform.Session platform) {
    this.platform = platform;
    this.feed = platform.watchAll(this);
  }

  @Override
  public void changed(JobId id) {
    entries.compute(
        id,
        (unused, known) -> {
          Entry entry = Objects.requireNonNullElseGet(known, Entry::new);
          entry.changedAt = clock.incrementAndGet();
          return entry;
        });
    wakeWatchers();
  }

  @Override
  public void removed(Observation last) {
    if (last.verdict().isPresent()) {
      lastWords.add(last);
    }
    changed(last.jobId());
  }

  /**
   * Returns the last observations of the ended jobs that the platform has removed since the
   * previous call.
   */
  List<Observation> takeLastWords() {
    List<Observation> taken = new ArrayList<>();
    lastWords.drainTo(taken);
    return taken;
  }

  @Override
  public void anyMayHaveChanged() {
    allChangedAt = clock.incrementAndGet();
    wakeWatchers();
  }

  /**
   * Waits until anything has changed since the given tick, or until {@code patience} runs out, and
   * returns the current tick.
   */
  long awaitChange(long since, Duration patience) throws InterruptedException {
    long end = System.nanoTime() + patience.toNanos();
    synchronized (clock) {
      for (long left = patience.toNanos();
          clock.get() == since && left > 0;
          left = end - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(clock, left);
      }
    }
    return clock.get();
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    Entry entry = entries.computeIfAbsent(id, unused -> new Entry());
    synchronized (entry) {
      if (isOutdated(entry) || entry.staleAt.hasPassed()) {
        long now = clock.get();
        Optional<Observation> seen = asHost(() -> platform.observe(id));
        keep(
            entry,
            seen,
            now,
            seen.filter(MirroredSession::isStarting).isPresent() ? FRESH_WHILE_STARTING : FRESH);
      }
      return entry.seen;
    }
  }

  @Override
  public List<Observation> list(JobQuery query) {
    synchronized (listLock) {
      List<JobId> changed =
          entries.entrySet().stream()
              .filter(entry -> entry.getValue().changedAt > entry.getValue().seenAt)
              .map(Map.Entry::getKey)
              .toList();
      if (listedAt < allChangedAt || changed.size() > MAX_SINGLE_READS || !observeEach(changed)) {
        listAfresh();
      }
      entries
          .keySet()
          .forEach(
              id ->
                  entries.computeIfPresent(
                      id, (unused, entry) -> isForgettable(entry) ? null : entry));
    }
    return entries.values().stream().flatMap(entry -> entry.seen.stream()).toList();
  }

  /**
   * Returns false if the platform refuses to read one of the jobs, as it does for a job of a newer
   * format. The caller then uses a listing, which skips such jobs.
   */
  private boolean observeEach(List<JobId> ids) {
    try {
      ids.forEach(this::observe);
      return true;
    } catch (PlatformException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      return false;
    }
  }

  private void listAfresh() {
    long now = clock.get();
    Map<JobId, Observation> live =
        asHost(() -> platform.list(JobQuery.all())).stream()
            .collect(toMap(Observation::jobId, job -> job));
    live.keySet().forEach(id -> entries.computeIfAbsent(id, unused -> new Entry()));
    entries.forEach(
        (id, entry) -> {
          synchronized (entry) {
            if (entry.seenAt <= now && (isOutdated(entry) || entry.seenAt == 0)) {
              // A listing omits the events that a job's status needs, so the entry is stale at
              // once.
              keep(entry, Optional.ofNullable(live.get(id)), now, Duration.ZERO);
            }
          }
        });
    listedAt = now;
  }

  @Override
  public Watch watch(JobId id) {
    AtomicLong lastLook = new AtomicLong();
    return patience -> {
      lastLook.set(awaitChange(lastLook.get(), patience));
      return observe(id);
    };
  }

  @Override
  public Optional<Map<String, String>> secrets(JobId id) {
    Entry entry = entries.computeIfAbsent(id, unused -> new Entry());
    if (entry.secrets.isEmpty() && observe(id).isPresent()) {
      entry.secrets = asHost(() -> platform.secrets(id));
    }
    return entry.secrets;
  }

  @Override
  public void expectSubmit(JobSpec job) {
    platform.expectSubmit(job);
  }

  @Override
  public Platform.Plan plan(Launch launch) {
    Platform.Plan plan = platform.plan(launch);
    return new Platform.Plan() {
      @Override
      public List<Value> resources() {
        return plan.resources();
      }

      @Override
      public void submit() {
        change(launch.id(), plan::submit);
      }

      @Override
      public boolean submitUnless(BooleanSupplier canceled) {
        return changing(launch.id(), () -> plan.submitUnless(canceled));
      }
    };
  }

  @Override
  public void cancel(JobId id) {
    change(id, () -> platform.cancel(id));
  }

  @Override
  public void stopReplacing(JobId id) {
    change(id, () -> platform.stopReplacing(id));
  }

  @Override
  public void stopEnded(Observation job, JobState state) {
    change(job.jobId(), () -> platform.stopEnded(job, state));
  }

  @Override
  public void discard(JobId id) {
    change(id, () -> platform.discard(id));
  }

  @Override
  public Target target() {
    return platform.target();
  }

  @Override
  public void prepare(JobSpec job) {
    platform.prepare(job);
  }

  @Override
  public Optional<StorageBackend.Store> files(JobId id) {
    return platform.files(id);
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    return platform.place(id, job);
  }

  @Override
  public Optional<Observation> findByRequest(String key) {
    return asHost(() -> platform.findByRequest(key));
  }

  @Override
  public Changes.Feed watchAll(Changes changes) {
    return platform.watchAll(changes);
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    return asHost(() -> platform.logs(id, rank, query, sink));
  }

  @Override
  public Optional<Instant> lastOutputAt(JobId id, RankObservation rank) {
    return platform.lastOutputAt(id, rank);
  }

  @Override
  public RankProcess exec(
      JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
    return platform.exec(id, rank, command, streams);
  }

  @Override
  public Tunnel tunnel(JobId id, RankObservation rank, int port) {
    return platform.tunnel(id, rank, port);
  }

  @Override
  public void deposit(Deposit deposit) {
    platform.deposit(deposit);
  }

  @Override
  public Optional<Deposit> findDeposit(JobId group) {
    return platform.findDeposit(group);
  }

  @Override
  public void withdrawDeposit(JobId group) {
    platform.withdrawDeposit(group);
  }

  @Override
  public List<GpuPool> gpus() {
    return platform.gpus();
  }

  @Override
  public List<Check> checkTarget(CheckRequest request) {
    return platform.checkTarget(request);
  }

  @Override
  public void close() {
    feed.close();
    platform.close();
  }

  /** Closes the feed, and returns the underlying session. */
  Platform.Session detach() {
    feed.close();
    return platform;
  }

  private void change(JobId id, Runnable call) {
    changing(
        id,
        () -> {
          call.run();
          return true;
        });
  }

  /**
   * Marks the job as changed after the call, so that the caller's next read shows its own change
   * even if the feed is late.
   */
  private <T> T changing(JobId id, Supplier<T> call) {
    try {
      return asHost(call);
    } finally {
      changed(id);
    }
  }

  private boolean isOutdated(Entry entry) {
    return entry.seenAt < Math.max(entry.changedAt, allChangedAt);
  }

  private static boolean isForgettable(Entry entry) {
    return entry.seen.isEmpty()
        && entry.seenAt >= entry.changedAt
        && entry.seenAt > 0
        && entry.staleAt.hasPassed();
  }

  private static void keep(Entry entry, Optional<Observation> seen, long tick, Duration fresh) {
    entry.seen = seen;
    entry.seenAt = tick;
    entry.staleAt = Deadline.after(fresh);
    if (seen.isEmpty()) {
      entry.secrets = Optional.empty();
    }
  }

  private static boolean isStarting(Observation job) {
    return job.verdict().isEmpty()
        && job.ranks().stream()
                .filter(rank -> rank.startedAt().isPresent() && rank.failure().isEmpty())
                .count()
            < job.numNodes();
  }

  private void wakeWatchers() {
    synchronized (clock) {
      clock.notifyAll();
    }
  }

  /** Reports a failure of the server's own login as an outage, since a caller cannot fix it. */
  private static <T> T asHost(Supplier<T> call) {
    try {
      return call.get();
    } catch (CredentialException e) {
      throw PlatformException.unreachable(
          "The server cannot log in to the platform. " + e.getMessage(), e);
    }
  }
}
