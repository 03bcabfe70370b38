package dev.taorun.testkit;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Changes;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Deposit;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Watch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * A platform that runs nothing. A job stays pending until the test moves it.
 *
 * <pre>{@code
 * InMemoryPlatform platform = new InMemoryPlatform();
 * try (Taorun taorun = platform.facade(temporaryFolder).build()) {
 *   JobId id = taorun.submit(job);
 *   platform.job(id).print(0, "KeyError: 'label'").exit(0, 1);
 * }
 * }</pre>
 */
public final class InMemoryPlatform implements Platform {
  private final Map<JobId, Deposit> deposits = new ConcurrentHashMap<>();
  private static final String ID = "memory";
  private static final Duration POLL = Duration.ofMillis(10);

  private final Map<JobId, InMemoryJob> jobs = new ConcurrentHashMap<>();

  public InMemoryPlatform() {}

  /**
   * A facade with this platform, with its history in this folder, and with none of the process's
   * variables.
   */
  public Taorun.Builder facade(Path home) {
    return Taorun.builder().platform(this).environment(Map.of("TAORUN_HOME", home.toString()));
  }

  /** Throws {@link NoSuchElementException} if there is none. */
  public InMemoryJob job(JobId id) {
    return Optional.ofNullable(jobs.get(id))
        .orElseThrow(() -> new NoSuchElementException("no job " + id));
  }

  /** Forgets the job, as a cluster does after its TTL. */
  public void remove(JobId id) {
    jobs.remove(id);
  }

  @Override
  public String id() {
    return ID;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.CONTAINERS, Capability.SIDECARS, Capability.REMOTE_CALLERS);
  }

  @Override
  public Session open(PlatformContext context) {
    return new Access();
  }

  /** The platform has no namespaces, so every session sees every job. */
  private final class Access implements Session {
    @Override
    public Target target() {
      return Target.of(ID);
    }

    @Override
    public Placement place(JobId id, JobSpec job) {
      return Placement.builder(
              IntStream.range(0, job.numNodes()).mapToObj(rank -> id + "-" + rank).toList(),
              "RANK_INDEX",
              "/files",
              "/scratch")
          .build();
    }

    @Override
    public Plan plan(Launch launch) {
      return new Plan() {
        @Override
        public List<Value> resources() {
          return List.of(Value.ofTexts(launch.main().variables()));
        }

        @Override
        public void submit() {
          jobs.putIfAbsent(launch.id(), new InMemoryJob(launch));
        }
      };
    }

    @Override
    public Optional<Observation> observe(JobId id) {
      return Optional.ofNullable(jobs.get(id)).map(InMemoryJob::observe);
    }

    @Override
    public List<Observation> list(JobQuery query) {
      return jobs.values().stream().map(InMemoryJob::observe).toList();
    }

    @Override
    public Watch watch(JobId id) {
      return Watch.polling(() -> observe(id), POLL);
    }

    @Override
    public Changes.Feed watchAll(Changes changes) {
      return Changes.Feed.polling(changes, POLL);
    }

    @Override
    public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
      InMemoryJob job = jobs.get(id);
      if (job == null) {
        return false;
      }
      int next =
          Math.max(0, job.lines(rank.rank()).size() - query.tail().orElse(Integer.MAX_VALUE));
      boolean more;
      do {
        more = query.follow() && job.isRunning(rank.rank());
        for (List<String> lines = job.lines(rank.rank()); next < lines.size(); next++) {
          sink.accept(LogLine.of(rank.rank(), lines.get(next)));
        }
        sink.flush();
      } while (more && Deadline.sleep(POLL));
      return true;
    }

    @Override
    public Optional<Map<String, String>> secrets(JobId id) {
      return Optional.ofNullable(jobs.get(id)).map(job -> job.launch().main().secretVariables());
    }

    @Override
    public void deposit(Deposit deposit) {
      deposits.put(deposit.group(), deposit);
    }

    @Override
    public Optional<Deposit> findDeposit(JobId group) {
      return Optional.ofNullable(deposits.get(group));
    }

    @Override
    public void withdrawDeposit(JobId group) {
      deposits.remove(group);
    }

    @Override
    public void cancel(JobId id) {
      Optional.ofNullable(jobs.get(id)).ifPresent(InMemoryJob::cancel);
    }

    @Override
    public void discard(JobId id) {
      cancel(id);
      remove(id);
    }
  }
}
