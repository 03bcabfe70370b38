package dev.taorun.platform.kubernetes.observe;

import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Reads a job again whenever a watch reports that its Job or one of its pods has changed. */
public final class JobWatch implements Watch {
  /**
   * The job is also read periodically, because events and deadlines can change its status without
   * any change to a Job or pod.
   */
  private static final Duration REFRESH_WHILE_STARTING = Duration.ofSeconds(3);

  private static final Duration REFRESH = Duration.ofSeconds(30);
  private static final Duration WAIT_FOR_LAST_WORD = Duration.ofSeconds(2);

  private final JobObserver observer;
  private final JobId id;
  private final Semaphore changes = new Semaphore(0);
  private final BlockingQueue<Observation> deleted = new LinkedBlockingQueue<>();
  private final List<ChangeFeed> feeds;
  private Optional<Observation> last = Optional.empty();
  private Deadline staleAt = Deadline.after(Duration.ZERO);

  public JobWatch(KubeClient client, JobId id) {
    this.observer = new JobObserver(client);
    this.id = id;
    KubeClient.Operation job =
        () ->
            client
                .batch()
                .listNamespacedJob(client.namespace())
                .fieldSelector("metadata.name=" + id)
                .buildCall(null);
    KubeClient.Operation pods = client.selectPods(JobObserver.podSelector(id));
    this.feeds =
        List.of(
            ChangeFeed.start(client, job, this::onJobEvent, changes::release),
            ChangeFeed.start(client, pods, event -> changes.release(), changes::release));
  }

  @Override
  public Optional<Observation> next(Duration patience) throws InterruptedException {
    if (staleAt.hasPassed() || changes.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      changes.drainPermits();
      staleAt = Deadline.after(Duration.ZERO);
      Optional<Observation> seen = observer.observe(id);
      if (seen.isEmpty() && last.isPresent()) {
        last = Optional.empty();
        return lastWord();
      }
      last = seen;
      staleAt =
          Deadline.after(
              seen.filter(JobWatch::isSteady).isPresent() ? REFRESH : REFRESH_WHILE_STARTING);
    }
    return last;
  }

  @Override
  public void close() {
    feeds.forEach(ChangeFeed::close);
  }

  private Optional<Observation> lastWord() throws InterruptedException {
    return Optional.ofNullable(deleted.poll(WAIT_FOR_LAST_WORD.toMillis(), TimeUnit.MILLISECONDS))
        .filter(observation -> observation.verdict().isPresent());
  }

  private void onJobEvent(String line) {
    LastWord.in(line).ifPresent(deleted::add);
    changes.release();
  }

  private static boolean isSteady(Observation job) {
    return job.ranks().stream()
            .filter(rank -> rank.startedAt().isPresent() && rank.failure().isEmpty())
            .count()
        == job.numNodes();
  }
}
