package dev.taorun.http.internal;

import dev.taorun.spi.TlsIdentity;
import java.net.URI;
import java.util.Optional;
import java.util.function.Consumer;

/** What the operator has chosen. */
public record ServerSettings(
    String host,
    int port,
    Optional<TlsIdentity> tls,
    Optional<URI> webhook,
    int requestsPerSecond,
    int streams,
    Consumer<String> audit,
    Consumer<String> notices) {
  /** Leaves out the webhook, because its URL is often a credential. */
  @Override
  public String toString() {
    return "ServerSettings[" + host + ":" + port + "]";
  }
}
