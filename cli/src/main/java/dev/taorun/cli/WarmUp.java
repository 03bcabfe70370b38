package dev.taorun.cli;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Collections;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;

/**
 * Loads what nearly every command needs, on a second thread while the command line is parsed. It
 * opens no connection.
 */
final class WarmUp {
  private WarmUp() {}

  static void start() {
    Thread thread = new Thread(WarmUp::run, "taorun-warm-up");
    thread.setDaemon(true);
    thread.start();
  }

  private static void run() {
    try {
      // Open every jar now, because the search for plugins will need them.
      Collections.list(ClassLoader.getSystemResources("META-INF/services/dev.taorun.spi.Platform"));
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(new KeyManager[0], new TrustManager[0], null);
      // Build the first message of a handshake, which generates keys, and throw it away.
      SSLEngine engine = tls.createSSLEngine();
      engine.setUseClientMode(true);
      engine.wrap(
          ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
    } catch (IOException | GeneralSecurityException e) {
      // A command that needs TLS or plugins will hit the same failure, and report it.
      return;
    }
  }
}
