package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.JobId;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Sends a job's log as text, as the command line prints it. */
@Singleton
final class LogReplies {
  private final Streams streams;

  @Inject
  LogReplies(Streams streams) {
    this.streams = streams;
  }

  void send(Call call) {
    Query parameters = call.query("tail", "rank", "attempt", "follow");
    LogQuery all = LogQuery.all().withFollow(parameters.flag("follow"));
    LogQuery ofRank = parameters.number("rank").map(all::withRank).orElse(all);
    LogQuery ofAttempt = parameters.number("attempt").map(ofRank::withAttempt).orElse(ofRank);
    LogQuery query = parameters.number("tail").map(ofAttempt::withTail).orElse(ofAttempt);
    JobId id = call.jobId();
    call.context().contentType("text/plain; charset=utf-8");
    try (Streams.Slot slot = streams.open(call)) {
      if (query.follow()) {
        slot.interruptWhenCallerLeaves();
      }
      call.taorun().logs(id, query, new Sink(call, query.follow()));
    } catch (InterruptedException e) {
      // The caller has left, or the server is stopping. Cutting the connection tells a client that
      // the log is not complete.
      Connections.of(call.context()).close();
    }
  }

  private static final class Sink implements LogSink {
    private final Call call;
    private final boolean live;
    private boolean labelled;

    Sink(Call call, boolean live) {
      this.call = call;
      this.live = live;
    }

    @Override
    public void begin(int rankCount) {
      labelled = rankCount > 1;
      flush();
    }

    @Override
    public void accept(LogLine line) {
      try {
        call.context()
            .res()
            .getOutputStream()
            .write(((labelled ? line.toString() : line.text()) + "\n").getBytes(UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void flush() {
      if (live) {
        call.finishHeaders();
        try {
          call.context().res().flushBuffer();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
