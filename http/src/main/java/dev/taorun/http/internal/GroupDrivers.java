package dev.taorun.http.internal;

import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.Workflows;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Drives the callers' sweeps and pipelines, each on a thread of its own, and takes up those that
 * have lost their driver.
 */
@Singleton
final class GroupDrivers implements AutoCloseable {
  private static final Duration ROUND = Duration.ofSeconds(15);
  private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(3);

  private final Taorun host;
  private final Tokens tokens;
  private final Consumer<String> notices;
  private final Map<JobId, Thread> drivers = new HashMap<>();
  private final Thread scout = new Thread(this::scout, "group-scout");
  private boolean closed;

  @Inject
  GroupDrivers(Taorun host, Tokens tokens, ServerSettings settings) {
    this.host = host;
    this.tokens = tokens;
    this.notices = settings.notices();
  }

  void start() {
    scout.setDaemon(true);
    scout.start();
  }

  /** An earlier driver of the group notices the new one, and stops. */
  synchronized void drive(Caller owner, JobId id) {
    if (!closed) {
      drivers.values().removeIf(thread -> !thread.isAlive());
      drivers.put(id, Parallel.daemon("drive-" + id, () -> run(owner, id)));
    }
  }

  private void run(Caller owner, JobId id) {
    try {
      Optional<Group> group = new Workflows(host.as(owner)).find(id);
      if (group.isPresent()) {
        group.get().drive(status -> {});
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      notices.accept("The driver of " + id + " has stopped, and will be started again: " + e);
    }
  }

  /**
   * At first it does not wait for a driver to fall silent, since that was most likely this server
   * before its restart.
   */
  private void scout() {
    takeUp(group -> true);
    while (Deadline.sleep(ROUND)) {
      takeUp(group -> !group.status().isDriven());
    }
  }

  private void takeUp(Predicate<Group> needsDriver) {
    try {
      new Workflows(host).known().forEach(known -> takeUp(known, needsDriver));
    } catch (TaorunException e) {
      notices.accept("Cannot look for groups: " + e.getMessage());
    }
  }

  private void takeUp(Group known, Predicate<Group> needsDriver) {
    JobId id = known.id();
    try {
      if (known.owner().isPresent() && !isDriving(id) && !known.isKnownToHaveEnded()) {
        tokens.callers().stream()
            .filter(caller -> known.owner().get().equals(caller.user()))
            .filter(
                caller -> new Workflows(host.as(caller)).find(id).filter(needsDriver).isPresent())
            .findFirst()
            .ifPresent(caller -> drive(caller, id));
      }
    } catch (TaorunException e) {
      notices.accept("Cannot take up " + id + ": " + e.getMessage());
    }
  }

  private synchronized boolean isDriving(JobId id) {
    return drivers.containsKey(id) && drivers.get(id).isAlive();
  }

  /** Each driver notes that it has left, so that another replica can take over at once. */
  @Override
  public synchronized void close() {
    closed = true;
    scout.interrupt();
    drivers.values().forEach(Thread::interrupt);
    Deadline patience = Deadline.after(TIME_TO_LEAVE);
    while (drivers.values().stream().anyMatch(Thread::isAlive) && !patience.hasPassed()) {
      if (!Deadline.sleep(Duration.ofMillis(20))) {
        return;
      }
    }
  }
}
