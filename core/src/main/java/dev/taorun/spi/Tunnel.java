package dev.taorun.spi;

import java.io.IOException;
import java.net.Socket;

/**
 * A way to one port of a running rank. It must be thread-safe.
 *
 * @since 0.2.0
 */
public interface Tunnel {
  /**
   * Connects to the port, and passes bytes between it and the client until the connection ends.
   * Core closes the client afterwards, or earlier to end the call.
   */
  void relay(Socket client) throws IOException;

  /**
   * Whether the rank's port is this machine's own, so that forwarding it to the same number takes
   * nothing.
   */
  default boolean staysOnThisMachine() {
    return false;
  }
}
