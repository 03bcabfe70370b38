package dev.taorun.http.internal;

import io.javalin.http.Context;
import java.io.IOException;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/**
 * Reaches below the servlet API, which can neither cut a connection nor see that a silent one was
 * closed.
 */
final class Connections {
  private Connections() {}

  static EndPoint of(Context context) {
    return ServletContextRequest.getServletContextRequest(context.req())
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint();
  }

  /** Never blocks. It drops whatever the caller has sent since its request. */
  static boolean isClosedByPeer(EndPoint connection) {
    try {
      return !connection.isOpen() || connection.fill(BufferUtil.allocate(256)) < 0;
    } catch (IOException e) {
      return true;
    }
  }
}
