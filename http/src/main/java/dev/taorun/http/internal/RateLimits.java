package dev.taorun.http.internal;

import dev.taorun.model.Caller;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Limits requests with one token bucket per user. A bucket holds two seconds' worth of requests.
 */
@Singleton
final class RateLimits {
  private final int perSecond;
  private final LongSupplier nanoClock;
  private final Map<String, Bucket> buckets = new HashMap<>();

  private record Bucket(double tokens, long countedAt) {}

  @Inject
  RateLimits(ServerSettings settings) {
    this(settings.requestsPerSecond(), System::nanoTime);
  }

  RateLimits(int perSecond, LongSupplier nanoClock) {
    this.perSecond = perSecond;
    this.nanoClock = nanoClock;
  }

  synchronized void charge(Caller caller) {
    long now = nanoClock.getAsLong();
    double full = 2.0 * perSecond;
    Bucket last = buckets.getOrDefault(caller.user(), new Bucket(full, now));
    double tokens = Math.min(full, last.tokens() + (now - last.countedAt()) / 1e9 * perSecond);
    if (tokens < 1) {
      throw Refusal.untilLater(
          HttpStatus.TOO_MANY_REQUESTS, "You may make " + perSecond + " requests a second.");
    }
    buckets.put(caller.user(), new Bucket(tokens - 1, now));
  }
}
