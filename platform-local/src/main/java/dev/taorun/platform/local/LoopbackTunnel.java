package dev.taorun.platform.local;

import dev.taorun.PlatformException;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Tunnel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;

/** Leads to a port of this machine, which local ranks share with the client. */
record LoopbackTunnel(int port) implements Tunnel {
  @Override
  public void relay(Socket client) throws IOException {
    try (Socket rank = new Socket(InetAddress.getLoopbackAddress(), port)) {
      rank.setTcpNoDelay(true);
      Parallel.forEach(
          List.<Runnable>of(() -> copy(client, rank), () -> copy(rank, client)), 2, Runnable::run);
    }
  }

  @Override
  public boolean staysOnThisMachine() {
    return true;
  }

  private static void copy(Socket from, Socket to) {
    try {
      from.getInputStream().transferTo(to.getOutputStream());
      to.shutdownOutput();
    } catch (IOException hungUp) {
      // The other direction is blocked in a read of this socket.
      try {
        to.close();
      } catch (IOException e) {
        throw PlatformException.refused("A connection did not close: " + IoErrors.describe(e), e);
      }
    }
  }
}
