package dev.taorun.cli;

import dev.taorun.JobFile;
import dev.taorun.Json;
import dev.taorun.cli.host.HostCheck;
import dev.taorun.cli.host.Programs;
import dev.taorun.model.Check;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Check this machine, the cluster and, if one is given, a job.")
final class DoctorCommand implements Subcommand {
  private static final String SKIP_VARIABLE = "TAO_K8S_SKIP_NODE_RUNTIME_CHECK";

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "A job file.")
  @Nullable Path file;

  @Override
  public int run(Invocation call) {
    List<Check> checks = new ArrayList<>(hostChecks(call.environment()));
    checks.addAll(
        file == null
            ? call.taorun().doctor()
            : call.taorun().doctor(call.options().applyTo(JobFile.read(file))));
    call.print(checks, Json::checks, Tables::checks);
    return ExitCodes.of(checks);
  }

  private static List<Check> hostChecks(Map<String, String> environment) {
    if (environment.getOrDefault(SKIP_VARIABLE, "").matches("1|true")) {
      return List.of(Check.skip("gpu host", SKIP_VARIABLE + " is set"));
    }
    Programs programs = new Programs(environment);
    if (programs.find("nvidia-smi").isEmpty()) {
      String fix =
          "If this machine only submits jobs, set "
              + SKIP_VARIABLE
              + "=1. On a GPU node, run 'taorun gpu-host install'.";
      return List.of(Check.fail("gpu host", "this machine has no NVIDIA driver", fix));
    }
    return new HostCheck(programs, HostCheck.Minimums.DEFAULT).run();
  }
}
