package dev.taorun.runner.link;

import dev.taorun.model.Durations;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The end of the link on a rank above 0. It listens on no address that another machine can reach.
 */
final class Follower implements Link.End {
  private static final Duration REDIAL = Duration.ofMillis(50);

  /**
   * This outlasts a restart of rank 0's runner, and the minute in which ranks with retries notice a
   * dead node.
   */
  private static final Duration LONGEST_ABSENCE = Duration.ofMinutes(2);

  private final Link.Terms terms;
  private final Link.Rank rank;
  private final Sockets sockets;
  private final Handshake handshake;
  private volatile Optional<NewsLine> line = Optional.empty();

  /** Empty until rank 0 has answered. Before that, the wrapper's peer timeout applies. */
  private volatile Optional<Deadline> absence = Optional.empty();

  private Follower(Link.Terms terms, Link.Rank rank, Sockets sockets) {
    this.terms = terms;
    this.rank = rank;
    this.sockets = sockets;
    this.handshake = new Handshake(terms.secret());
  }

  static Follower dial(Link.Terms terms, Link.Rank rank, Sockets sockets) {
    Follower follower = new Follower(terms, rank, sockets);
    Parallel.daemon("link-news", follower::keepListening);
    return follower;
  }

  private void keepListening() {
    do {
      try (Socket socket = call("")) {
        NewsLine fresh = new NewsLine(socket);
        line = Optional.of(fresh);
        fresh.listen(rank::hear);
      } catch (IOException e) {
        if (line.isPresent()) {
          absence = Optional.of(Deadline.after(LONGEST_ABSENCE));
          line = Optional.empty();
        } else if (absence.filter(Deadline::hasPassed).isPresent()) {
          rank.loseLeader("rank 0 has been out of reach for " + Durations.format(LONGEST_ABSENCE));
          return;
        }
      }
    } while (!sockets.isClosed() && Deadline.sleep(REDIAL));
  }

  @Override
  public void update() {
    OptionalInt leaving = rank.isLeaving() ? OptionalInt.of(terms.rank()) : OptionalInt.empty();
    boolean drained = rank.isDrained();
    line.ifPresentOrElse(
        open -> open.tell(new News(open.addresses(), leaving, drained, rank.hasSucceeded())),
        // Without rank 0 there is nobody to wait for.
        () -> rank.hear(new News(List.of(), OptionalInt.empty(), drained, false)));
  }

  @Override
  public void connect(Socket script, int peer, String name) throws IOException {
    if (peer != 0) {
      throw new IOException("every pipe has one end on rank 0");
    }
    sockets.splice(script, call(name));
  }

  private Socket call(String pipe) throws IOException {
    Socket socket = sockets.dial(terms.leader(), terms.port());
    try {
      handshake.call(socket, new Handshake.Caller(terms.rank(), pipe));
      return socket;
    } catch (IOException e) {
      sockets.discard(socket);
      throw e;
    }
  }
}
