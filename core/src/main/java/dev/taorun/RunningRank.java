package dev.taorun;

import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import java.util.List;

/**
 * The inside of a running rank. See {@link Taorun#rank}.
 *
 * <p>Each method throws {@link InvalidInputException} if the rank is not running, or its platform
 * offers no way in.
 *
 * @since 0.2.0
 */
public interface RunningRank {
  /** Starts a program with the variables and the working folder that the job's command got. */
  RankProcess exec(List<String> command, StandardStreams streams);

  /**
   * Listens on this machine's loopback address, and passes each connection to a port of the rank. A
   * connection that fails gives a notice.
   *
   * @param localPort 0 for any that is free
   */
  Forwarding forward(int localPort, int port);

  /** A port that is being forwarded. Closing it ends its connections. */
  interface Forwarding extends AutoCloseable {
    int localPort();

    /** Waits until the rank has stopped. */
    void awaitEnd() throws InterruptedException;

    @Override
    void close();
  }
}
