package dev.taorun.platform.slurm;

import dev.taorun.InvalidInputException;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.Shell;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The way to the login node.
 *
 * @param host as ssh knows it, or {@link #HERE}
 */
record Login(String host, Map<String, String> environment) {
  static final String HERE = "localhost";

  static Login of(PlatformContext context) {
    String host =
        context.target().context().or(() -> context.variable("TAORUN_SLURM_HOST")).orElse(HERE);
    try {
      return new Login(requireHost(host), context.environment());
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "TAORUN_SLURM_HOST or --context", String.valueOf(e.getMessage()));
    }
  }

  /** ssh would take a leading dash for a flag. */
  static String requireHost(String host) {
    if (!host.matches("\\w[\\w.@:/\\[\\]-]*")) {
      throw new IllegalArgumentException(
          "must be a host as ssh knows it, such as login or me@login.example.com");
    }
    return host;
  }

  Shell openShell() {
    return new Shell(toString(), bash("-s", false), environment);
  }

  /**
   * The command that starts bash on the login node. Over ssh it is a login shell, since many sites
   * add Slurm to the {@code PATH} only there.
   *
   * @param arguments pass through the user's own shell, so they must read the same in any
   */
  List<String> bash(String arguments, boolean withTerminal) {
    if (host.equals(HERE)) {
      return List.of("/bin/sh", "-c", "exec bash " + arguments);
    }
    // As with git's GIT_SSH_COMMAND, the variable may hold flags too.
    return List.of(
        "/bin/sh",
        "-c",
        "exec " + sshCommand() + " \"$@\"",
        "ssh",
        withTerminal ? "-qtt" : "-T",
        "-oServerAliveInterval=10",
        "-oConnectTimeout=30",
        host,
        "bash -l " + arguments);
  }

  private String sshCommand() {
    return Optional.ofNullable(environment.get("TAORUN_SSH"))
        .filter(command -> !command.isBlank())
        .orElse("ssh");
  }

  @Override
  public String toString() {
    return host.equals(HERE) ? "this machine" : "the login node '" + host + "'";
  }
}
