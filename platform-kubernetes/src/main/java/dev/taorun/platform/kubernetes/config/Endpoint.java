package dev.taorun.platform.kubernetes.config;

import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * An API server's address, and how to trust it.
 *
 * @param authorities the certificates that may sign the server's; none means the system's
 */
public record Endpoint(
    String url,
    List<X509Certificate> authorities,
    boolean insecure,
    Optional<String> tlsServerName,
    Optional<URI> proxy) {}
