package dev.taorun.http.internal;

import io.javalin.http.Context;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.SelectorManager;
import org.eclipse.jetty.util.BufferUtil;

/**
 * Works with Jetty's connections directly, because the servlet API can neither cut a connection nor
 * detect that an idle one was closed.
 */
final class Connections {
  private Connections() {}

  /**
   * Turns on TCP keep-alive to detect a caller that disappeared without closing its connection. A
   * followed log with no new lines would otherwise stay open.
   */
  static final class KeepAlive implements SelectorManager.AcceptListener {
    private static final int IDLE_SECONDS = 60;

    @Override
    public void onAccepting(SelectableChannel accepted) {
      SocketChannel socket = (SocketChannel) accepted;
      try {
        socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (socket.supportedOptions().contains(ExtendedSocketOptions.TCP_KEEPIDLE)) {
          socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, IDLE_SECONDS);
        }
      } catch (IOException alreadyClosed) {
        return;
      }
    }
  }

  static EndPoint of(Context context) {
    return ServletContextRequest.getServletContextRequest(context.req())
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint();
  }

  /** Checks without blocking. It discards whatever the caller has sent since its request. */
  static boolean isClosedByPeer(EndPoint connection) {
    try {
      return !connection.isOpen() || connection.fill(BufferUtil.allocate(256)) < 0;
    } catch (IOException e) {
      return true;
    }
  }
}
