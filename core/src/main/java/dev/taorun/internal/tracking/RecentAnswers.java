package dev.taorun.internal.tracking;

import dev.taorun.model.JobId;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Observation;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Caches, for a few seconds, an answer about a job that takes requests to work out. Readers share
 * it for as long as the job is unchanged.
 */
final class RecentAnswers<T> {
  private static final int TIDY_ABOVE = 1000;

  private final Duration life;
  private final Map<JobId, Slot<T>> slots = new ConcurrentHashMap<>();

  private static final class Slot<T> {
    volatile Optional<Answer<T>> last = Optional.empty();
  }

  private record Answer<T>(Observation about, T value, Deadline staleAt) {}

  /** Creates a cache whose answers last for {@code life}. Zero turns the cache off. */
  public RecentAnswers(Duration life) {
    this.life = life;
  }

  T about(Observation job, Supplier<T> working) {
    if (life.isZero()) {
      return working.get();
    }
    if (slots.size() > TIDY_ABOVE && !slots.containsKey(job.jobId())) {
      slots
          .values()
          .removeIf(slot -> slot.last.filter(answer -> answer.staleAt().hasPassed()).isPresent());
    }
    Slot<T> slot = slots.computeIfAbsent(job.jobId(), id -> new Slot<>());
    synchronized (slot) {
      Answer<T> answer =
          slot.last
              .filter(last -> last.about().equals(job) && !last.staleAt().hasPassed())
              .orElseGet(() -> new Answer<>(job, working.get(), Deadline.after(life)));
      slot.last = Optional.of(answer);
      return answer.value();
    }
  }
}
