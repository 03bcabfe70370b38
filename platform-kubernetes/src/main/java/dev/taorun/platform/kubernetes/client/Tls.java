package dev.taorun.platform.kubernetes.client;

import dev.taorun.platform.kubernetes.config.Endpoint;
import dev.taorun.spi.Authorities;
import dev.taorun.spi.TlsIdentity;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The TLS pieces that a kubeconfig can ask for. */
final class Tls {
  private Tls() {}

  static X509TrustManager trustManager(Endpoint endpoint) {
    return endpoint.insecure() ? new TrustAll() : Authorities.only(endpoint.authorities());
  }

  static SSLSocketFactory sockets(X509TrustManager trust, Optional<TlsIdentity> certificate)
      throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        certificate.map(SingleKey::new).stream().toArray(KeyManager[]::new),
        new TrustManager[] {trust},
        null);
    return context.getSocketFactory();
  }

  /** For {@code insecure-skip-tls-verify}. */
  private static final class TrustAll implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }

  /**
   * Offers the client certificate regardless of which authorities the server asks for, as kubectl
   * does.
   */
  private record SingleKey(TlsIdentity certificate) implements X509KeyManager {
    private static final String ALIAS = "client";

    @Override
    public @Nullable String chooseClientAlias(
        String[] keyTypes, Principal[] issuers, Socket socket) {
      return List.of(keyTypes).contains(certificate.key().getAlgorithm()) ? ALIAS : null;
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return certificate.chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return certificate.key();
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
      return new String[0];
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
      return null;
    }
  }
}
