package dev.taorun.http.internal;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.Taorun;
import dev.taorun.model.Caller;
import dev.taorun.spi.Deadline;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Every request passes through here. It is refused if the server is stopping, its token is invalid
 * or its caller is over the rate limit. Afterwards it is counted in the metrics and audited.
 */
@Singleton
final class Gate {
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");
  private static final Duration POLL = Duration.ofMillis(50);

  private final Taorun taorun;
  private final Tokens tokens;
  private final RateLimits rates;
  private final Problems problems;
  private final Metrics metrics;
  private final Audit audit;
  private final AtomicInteger inFlight = new AtomicInteger();
  private volatile boolean closed;

  @Inject
  Gate(
      Taorun taorun,
      Tokens tokens,
      RateLimits rates,
      Problems problems,
      Metrics metrics,
      Audit audit) {
    this.taorun = taorun;
    this.tokens = tokens;
    this.rates = rates;
    this.problems = problems;
    this.metrics = metrics;
    this.audit = audit;
  }

  void serve(Route route, Context context) {
    long start = System.nanoTime();
    Optional<Call> call = Optional.empty();
    inFlight.incrementAndGet();
    try {
      SafetyHeaders.ALL.forEach(context::header);
      if (closed && !route.path().equals("/healthz")) {
        throw Refusal.untilLater(
            HttpStatus.SERVICE_UNAVAILABLE, "The server is stopping. Jobs are not affected.");
      }
      if (route.target() instanceof Route.ForCaller target) {
        Caller caller = authenticate(context);
        rates.charge(caller);
        call = Optional.of(new Call(context, caller, taorun));
        target.serve(call.get());
      } else {
        ((Route.Open) route.target()).serve(context);
      }
    } catch (IOException | RuntimeException e) {
      problems.answer(e, context);
    } finally {
      metrics.served(route, context.statusCode(), Duration.ofNanos(System.nanoTime() - start));
      if (route.change().isPresent()) {
        call.ifPresent(made -> audit.record(route.change().get(), made));
      }
      inFlight.decrementAndGet();
    }
  }

  void close() {
    closed = true;
  }

  void awaitIdle(Duration limit) {
    Deadline deadline = Deadline.after(limit);
    // Sleep once more after the server is idle, so that the last reply has time to be sent.
    boolean busy = true;
    while (busy && !deadline.hasPassed()) {
      boolean idle = inFlight.get() == 0;
      busy = Deadline.sleep(POLL) && !idle;
    }
  }

  private Caller authenticate(Context context) {
    Matcher bearer = BEARER.matcher(requireNonNullElse(context.header("Authorization"), ""));
    return (bearer.matches() ? tokens.find(bearer.group(1)) : Optional.<Caller>empty())
        .orElseThrow(
            () ->
                new Refusal(
                    HttpStatus.UNAUTHORIZED,
                    "Send a valid token, as in 'Authorization: Bearer TOKEN'.",
                    Map.of("WWW-Authenticate", "Bearer")));
  }
}
