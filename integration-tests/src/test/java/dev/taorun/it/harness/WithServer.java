package dev.taorun.it.harness;

import java.util.List;

/** Adds an operator, with keys of their own, whose token file has ada, bob, and the trusted eve. */
public abstract class WithServer extends WithBucket {
  protected static final String OPERATORS_NGC_KEY = "operators-ngc-key";

  protected User operator() {
    String tokens =
        """
        - {user: ada, token: ada-token, namespaces: [%1$s]}
        - {user: bob, token_sha256: %2$s}
        - {user: eve@example.com, token: eve-token, allow: [service_account=default, host_path]}
        """;
    String bobsDigest =
        Child.run("sh", "-c", "printf bob-token | sha256sum").ok().out().substring(0, 64);
    return user.with("NGC_KEY", OPERATORS_NGC_KEY)
        .with(
            "TAORUN_API_TOKENS",
            user.write("tokens.yaml", tokens.formatted(namespace, bobsDigest)));
  }

  /** A job for the small image, with no GPU. */
  protected String body(String keys) {
    return "image: " + base + "\ngpu_count: 0\n" + keys + "\n";
  }

  protected String ownKeys() {
    return "secrets: {ACCESS_KEY: "
        + cluster.environment().get("ACCESS_KEY")
        + ", SECRET_KEY: "
        + cluster.environment().get("SECRET_KEY")
        + "}\n";
  }

  protected static String idOf(String jobPath) {
    return jobPath.substring(jobPath.lastIndexOf('/') + 1);
  }

  protected List<String> jobNames() {
    return kubectl("get", "jobs", "-o", "name").ok().lines().stream()
        .map(WithServer::idOf)
        .toList();
  }
}
