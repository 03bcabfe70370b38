package dev.taorun.platform.kubernetes.config;

import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * An API server's address, and how to trust it.
 *
 * @param authorities the CA certificates to trust. If there are none, the system's are used
 */
public record Endpoint(
    String url,
    List<X509Certificate> authorities,
    boolean insecure,
    Optional<String> tlsServerName,
    Optional<URI> proxy) {}
