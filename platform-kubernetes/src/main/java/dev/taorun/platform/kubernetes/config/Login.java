package dev.taorun.platform.kubernetes.config;

import dev.taorun.spi.TlsIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A source of credentials, which may expire. Safe for many threads. */
@FunctionalInterface
public interface Login {
  Credentials credentials() throws IOException;

  /** Drops credentials that the server rejected. Returns whether asking again may give new ones. */
  default boolean renew(Credentials rejected) {
    return false;
  }

  /** The value of an Authorization header, a client certificate, both or neither. */
  record Credentials(Optional<String> authorization, Optional<TlsIdentity> certificate) {
    static Optional<String> bearer(Optional<String> token) throws IOException {
      if (token.isPresent() && !token.get().strip().matches("[!-~]+")) {
        throw new IOException("the token is empty, or holds characters that no token has");
      }
      return token.map(value -> "Bearer " + value.strip());
    }

    @Override
    public String toString() {
      return "Credentials";
    }
  }

  /** Reads the file for each request, because a pod's token is replaced while it runs. */
  static Login tokenFile(Path file, Optional<TlsIdentity> certificate) {
    return () ->
        new Credentials(Credentials.bearer(Optional.of(Files.readString(file))), certificate);
  }
}
