package dev.taorun.internal.server;

import dev.taorun.model.JobId;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which jobs the monitor looks at, and when. A job stays on the agenda until a look reports
 * that nothing is left to do. A look that fails is therefore retried, and it does not delay other
 * jobs. Only one thread may use this class.
 */
final class Agenda {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final int MAX_DOUBLINGS = 4;

  private final Work work;
  private final Guard guard;
  private final Set<JobId> added = new LinkedHashSet<>();
  private final Map<JobId, Look> open = new HashMap<>();
  private final Set<JobId> closed = new HashSet<>();

  /** The work that is done for one job at each look. */
  interface Work {
    Next lookAt(JobId id, Optional<Observation> live);
  }

  /** When a job needs its next look. */
  enum Next {
    ON_CHANGE,
    SOON,
    /** The job does not exist now, but a repeated submit may create it with the same id. */
    IF_IT_RETURNS,
    NEVER
  }

  /**
   * The last look at a job.
   *
   * @param repeats how many earlier looks in a row saw the same, which sets the back-off
   */
  private record Look(
      Optional<Observation> seen,
      int repeats,
      Optional<Deadline> retryAt,
      Optional<String> failure) {
    boolean covers(Optional<Observation> now) {
      return seen.equals(now) && retryAt.filter(Deadline::hasPassed).isEmpty();
    }
  }

  Agenda(Work work, Guard guard) {
    this.work = work;
    this.guard = guard;
  }

  /**
   * Takes in the ids of the history. A job that has left the history is forgotten, because its
   * idempotency key can create a new job with the same id.
   */
  void include(Collection<JobId> ids) {
    closed.retainAll(Set.copyOf(ids));
    ids.stream().filter(id -> !open.containsKey(id) && !closed.contains(id)).forEach(added::add);
  }

  /** Makes the job due, whatever earlier looks have found. */
  void reopen(JobId id) {
    open.remove(id);
    closed.remove(id);
    added.add(id);
  }

  /**
   * Looks at each job that is due. Live jobs come first, because the platform may soon remove their
   * logs.
   */
  void sweep(Map<JobId, Observation> live) {
    Set<JobId> ids = new LinkedHashSet<>(live.keySet());
    ids.addAll(open.keySet());
    ids.addAll(added);
    added.clear();
    for (JobId id : ids) {
      Optional<Observation> now = Optional.ofNullable(live.get(id));
      Optional<Look> before = Optional.ofNullable(open.get(id));
      if (!closed.contains(id) && before.filter(look -> look.covers(now)).isEmpty()) {
        look(id, now, before);
      }
    }
  }

  private void look(JobId id, Optional<Observation> now, Optional<Look> before) {
    int repeats =
        before.filter(look -> look.seen().equals(now)).map(look -> look.repeats() + 1).orElse(0);
    Optional<Deadline> soon =
        Optional.of(
            Deadline.after(FIRST_PAUSE.multipliedBy(1L << Math.min(repeats, MAX_DOUBLINGS))));
    open.remove(id);
    Optional<String> failure =
        guard.failureOf(
            () -> {
              switch (work.lookAt(id, now)) {
                case ON_CHANGE ->
                    open.put(id, new Look(now, 0, Optional.empty(), Optional.empty()));
                case SOON -> open.put(id, new Look(now, repeats, soon, Optional.empty()));
                case NEVER -> closed.add(id);
                case IF_IT_RETURNS -> {}
              }
            });
    if (failure.isPresent()) {
      open.put(id, new Look(now, repeats, soon, failure));
      if (!failure.equals(before.flatMap(Look::failure))) {
        guard.notice("Cannot record " + id + "; trying on. " + failure.get());
      }
    }
  }
}
