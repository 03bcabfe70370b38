package dev.taorun.platform.kubernetes.logs;

import dev.taorun.PlatformException;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.client.Reply;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.observe.PodView;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.LineSplitter;
import dev.taorun.spi.RankObservation;
import io.kubernetes.client.openapi.models.V1Pod;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Reads one pod's log. It resumes a stream that breaks or goes silent, so following stops only when
 * the container ends.
 */
public final class PodLog {
  /**
   * Reconnect after this much silence, because a proxy or firewall may drop a stream without
   * closing it.
   */
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(30);

  private static final Duration MAX_OUTAGE = Duration.ofMinutes(10);
  private static final Duration PAUSE = Duration.ofMillis(250);

  /**
   * This pause is short, because a stream that ends normally almost always means that the container
   * has ended, and the user is waiting for that.
   */
  private static final Duration PAUSE_AFTER_END = Duration.ofMillis(100);

  private static final int MAX_BREAKS = 5;

  /** The kubelet sends this as the whole log, with HTTP 200, if the container has been removed. */
  private static final String REMOVED = "unable to retrieve container logs";

  private final KubeClient client;
  private final RankObservation rank;
  private final LogSink sink;
  private final LogCursor cursor = new LogCursor();
  private boolean removed;

  private enum StreamEnd {
    FINISHED,
    BROKEN,
    GONE
  }

  public PodLog(KubeClient client, RankObservation rank, LogSink sink) {
    this.client = client;
    this.rank = rank;
    this.sink = sink;
  }

  public static Optional<Instant> lastOutputAt(KubeClient client, RankObservation rank) {
    PodLog log = new PodLog(client, rank, line -> {});
    log.read(LogQuery.all().withTail(1));
    return log.cursor.resume();
  }

  /** Returns false if the log is gone. */
  public boolean read(LogQuery query) {
    if (query.follow() && rank.exitCode().isEmpty() && !follow(query)) {
      return cursor.hasRead();
    }
    // After following, this fetches any lines written between the end of the stream and the end of
    // the container.
    for (int breaks = 0; breaks < MAX_BREAKS; breaks++) {
      StreamEnd end = stream(query, false);
      if (end != StreamEnd.BROKEN) {
        return end == StreamEnd.FINISHED || cursor.hasRead();
      }
    }
    throw PlatformException.unreachable(
        "The log of " + rank.name() + " keeps breaking off; try again, or with --tail.", null);
  }

  /**
   * Follows the log. Returns true once the container has ended, and false if no more of the log can
   * be read.
   */
  private boolean follow(LogQuery query) {
    Deadline patience = Deadline.after(MAX_OUTAGE);
    Duration pause;
    do {
      pause = PAUSE;
      try {
        Optional<PodView> before = pod();
        if (before.isEmpty() || before.get().hasEnded(Instant.now())) {
          return before.filter(PodView::canBeAsked).isPresent();
        }
        StreamEnd end = stream(query, true);
        patience = Deadline.after(MAX_OUTAGE);
        if (end == StreamEnd.GONE) {
          return false;
        }
        if (end == StreamEnd.FINISHED) {
          pause = PAUSE_AFTER_END;
        }
      } catch (PlatformException e) {
        if (!e.isUnreachable() || patience.hasPassed()) {
          throw e;
        }
      }
    } while (Deadline.sleep(pause));
    return false;
  }

  private StreamEnd stream(LogQuery query, boolean follow) {
    Map<String, String> start = new HashMap<>();
    cursor
        .resume()
        .ifPresentOrElse(
            time -> start.put("sinceTime", time.toString()),
            () -> query.tail().ifPresent(lines -> start.put("tailLines", Integer.toString(lines))));
    KubeClient.Operation log =
        () ->
            client
                .core()
                .readNamespacedPodLog(rank.name(), client.namespace())
                .container(Marks.MAIN_CONTAINER)
                .timestamps(true)
                .follow(follow)
                .buildCall(null);
    try (Reply reply = client.stream(log, start, IDLE_LIMIT)) {
      if (reply.code() == 404 || reply.code() == 400) {
        return StreamEnd.GONE;
      }
      if (!reply.isSuccessful()) {
        throw KubeClient.refusal(reply);
      }
      LineSplitter lines = new LineSplitter(this::pass);
      InputStream body = follow ? reply.interruptibleBody() : reply.body();
      while (lines.readFrom(body)) {
        sink.flush();
      }
      if (!follow) {
        lines.finish();
        sink.flush();
      }
      return removed ? StreamEnd.GONE : StreamEnd.FINISHED;
    } catch (IOException e) {
      return StreamEnd.BROKEN;
    }
  }

  private void pass(String line) {
    if (line.startsWith(REMOVED)) {
      removed = true;
    } else {
      cursor.advance(line).ifPresent(text -> sink.accept(LogLine.of(rank.rank(), text)));
    }
  }

  private Optional<PodView> pod() {
    return client
        .find(
            () -> client.core().readNamespacedPod(rank.name(), client.namespace()).buildCall(null),
            V1Pod.class)
        .map(PodView::new);
  }
}
