package dev.taorun.runner.link;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;

/**
 * One rank's end of the link between the runners of an attempt. Only rank 0 listens. Every other
 * rank connects to it, and both ends prove that they hold the job's secret.
 *
 * <p>The link carries two things. {@link News} lets the ranks start and stop together. A
 * <em>pipe</em> joins a connection that a script has made to its own runner with one of the same
 * name on another rank; see {@link PipeDoor}.
 */
public final class Link implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(25);

  private final Sockets sockets = new Sockets();
  private final End end;
  private final Thread watcher;

  /** What a link needs to know of its rank, and what it can tell it. Any thread may call. */
  public interface Rank {
    /** Whether the rank is being stopped, so that the others must stop too. */
    boolean isLeaving();

    /** Whether none of its training processes is left. */
    boolean isDrained();

    boolean hasSucceeded();

    /** Says on which port of the loopback interface, and with which token, scripts open pipes. */
    void offerPipes(int port, String token);

    /** Takes in the state of the whole job. The same may be told again. */
    void hear(News news);

    /** Called when rank 0 has been out of reach for so long that it must be gone. */
    void loseLeader(String why);
  }

  /**
   * Who the rank is, and whom it looks for.
   *
   * @param leader rank 0's host
   * @param secret what all ranks of this attempt share, and nobody else has
   */
  public record Terms(int rank, int ranks, String leader, int port, String secret) {
    @Override
    public String toString() {
      return "rank " + rank + " of " + ranks;
    }
  }

  /** The part in which rank 0 and the others differ. */
  interface End {
    /** Passes on what has changed. It is called often, and by one thread at a time. */
    void update();

    /**
     * Takes over a script's connection, which is one end of the pipe with this name to this rank.
     */
    void connect(Socket script, int peer, String name) throws IOException;
  }

  /** Opens the link of a rank that is ready to start its command. */
  public Link(Terms terms, Rank rank) throws IOException {
    this.end =
        terms.rank() == 0
            ? Leader.listen(terms, rank, sockets)
            : Follower.dial(terms, rank, sockets);
    PipeDoor.open(sockets, end, rank);
    this.watcher =
        Parallel.daemon(
            "link",
            () -> {
              while (Deadline.sleep(POLL)) {
                update();
              }
            });
  }

  private synchronized void update() {
    end.update();
  }

  /** Passes on the rank's last state first, since that may be its success. */
  @Override
  public void close() {
    watcher.interrupt();
    update();
    sockets.close();
  }
}
