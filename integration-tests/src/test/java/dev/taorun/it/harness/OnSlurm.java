package dev.taorun.it.harness;

import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test a laptop from which it reaches the real Slurm cluster, and a home of its own
 * there.
 */
public abstract class OnSlurm extends WithBucket {
  protected static final String JAVA = "java: /opt/apps/java/bin/java";

  protected final String farHome = "/home/trainer/" + namespace;

  @BeforeEach
  void logIn() {
    assumeScriptCluster();
    user = Guest.SLURM.admit(user, "env");
    Guest.SLURM.script("ssh", "mkdir " + farHome).ok();
    String ssh =
        "echo >>~/logins\nexec %s \"${@:1:$#-1}\" \"export HOME=%s; ${!#}\""
            .formatted(user.environment().get("TAORUN_SSH"), farHome);
    user = user.with("TAORUN_SSH", "bash " + user.write("ssh.sh", ssh));
    base = Guest.image(base);
  }

  /** Runs bash text in the user's home on the login node. */
  protected Run onLoginNode(String script) {
    return Guest.SLURM.script("ssh", "export HOME=" + farHome + "; cd; " + script);
  }

  /** Writes a job file with no image and no GPU, unless the keys give them. */
  protected String slurmJob(String options, String keys) {
    return user.write(
        "job-" + UUID.randomUUID() + ".yaml",
        (keys.contains("gpu_count:") ? "" : "gpu_count: 0\n")
            + "options: {slurm: {"
            + options
            + "}}\n"
            + keys);
  }
}
