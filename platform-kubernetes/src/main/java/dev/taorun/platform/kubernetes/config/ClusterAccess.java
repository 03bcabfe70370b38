package dev.taorun.platform.kubernetes.config;

import dev.taorun.CredentialException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one API server and prove who we are.
 *
 * @param source where this came from, for messages
 * @param headers further request headers, for impersonation
 */
public record ClusterAccess(
    String source, Endpoint endpoint, Login login, List<Map.Entry<String, String>> headers) {
  /**
   * Builds the error for a failed login. Users search for its first sentence, so keep that wording.
   */
  public static CredentialException failure(List<String> tried, @Nullable Throwable cause) {
    return new CredentialException(
        "Could not authenticate to a Kubernetes cluster. Tried:\n  - "
            + String.join("\n  - ", tried)
            + "\nSet KUBECONFIG to a file with which kubectl works, or run on this machine with --platform local.",
        cause);
  }

  /** Builds the error for when these particular credentials do not work. */
  public CredentialException rejected(String why, @Nullable Throwable cause) {
    return failure(List.of(source + ": " + why), cause);
  }
}
