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
 * Work that nearly every command needs, done on another core while the command line is parsed. It
 * connects to nothing.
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
      // The search for plugins opens every jar.
      Collections.list(ClassLoader.getSystemResources("META-INF/services/dev.taorun.spi.Platform"));
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(new KeyManager[0], new TrustManager[0], null);
      // Makes a handshake's first message, with its keys, for nobody.
      SSLEngine engine = tls.createSSLEngine();
      engine.setUseClientMode(true);
      engine.wrap(
          ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
    } catch (IOException | GeneralSecurityException e) {
      // A command that needs it meets the same failure, and reports it.
      return;
    }
  }
}
