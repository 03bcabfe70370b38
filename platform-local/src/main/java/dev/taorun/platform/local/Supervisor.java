package dev.taorun.platform.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.spi.Bash;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** Starts the detached processes of a job. See {@code supervisor.sh}. */
final class Supervisor {
  /** The same name as on Kubernetes, so that a command that reads it works on both platforms. */
  static final String RANK_VARIABLE = "JOB_COMPLETION_INDEX";

  private Supervisor() {}

  static void start(Launch launch, JobFolder folder, Map<String, String> environment)
      throws IOException {
    ProcessBuilder bash = new ProcessBuilder("/bin/bash", "-s").redirectErrorStream(true);
    // Leave an inherited environment untouched, because rebuilding it can change the bytes of its
    // values.
    if (!environment.equals(System.getenv())) {
      bash.environment().clear();
      bash.environment().putAll(environment);
    }
    // A job that another local job submits must not count as that job's stray process.
    bash.environment().remove("TAORUN_LOCAL_RANK_FOLDER");
    Process process = bash.start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(script(launch, folder).getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("bash failed: " + output.strip());
    }
  }

  private static String script(Launch launch, JobFolder folder) {
    StringBuilder script =
        new StringBuilder(Bash.script(Supervisor.class.getResourceAsStream("supervisor.sh")));
    script.append(function("_taorun_main", launch.main()));
    script.append("_taorun_grace=" + LocalPlatform.gracePeriod(launch.job()).toSeconds() + "\n");
    if (launch.runner().isPresent()) {
      script.append("_taorun_has_runner=1\n");
      script.append(Programs.sidecarKeeper());
      script.append(function("_taorun_runner", launch.runner().get().program()));
    }
    for (int rank = 0; rank < launch.job().numNodes(); rank++) {
      String folders =
          Bash.words(List.of(folder.rank(rank).path().toString(), folder.path().toString()));
      script.append(
          "export %s=%d; _taorun_start %s || exit\n".formatted(RANK_VARIABLE, rank, folders));
    }
    return script.toString();
  }

  /** Writes a bash function that exports the program's variables and then execs the program. */
  private static String function(String name, Launch.Program program) {
    return name + "() {\n" + Programs.withSecrets(program) + "}\n";
  }
}
