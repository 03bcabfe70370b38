package dev.taorun.cli;

import static java.util.stream.Collectors.joining;

import dev.taorun.Json;
import dev.taorun.cli.host.Distribution;
import dev.taorun.cli.host.HostCheck;
import dev.taorun.cli.host.InstallPlan;
import dev.taorun.cli.host.Programs;
import dev.taorun.cli.host.Version;
import dev.taorun.model.Check;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Check, or install, what a GPU node needs: driver, CUDA and Container Toolkit.")
final class GpuHostCommand implements Subcommand {
  enum Action {
    CHECK,
    INSTALL
  }

  @Parameters(
      paramLabel = "check|install",
      description = "install shows its plan and asks before it runs it.")
  Action action = Action.CHECK;

  @Option(
      names = {"-y", "--yes"},
      description = "Install without asking.")
  boolean confirmed;

  @Option(
      names = "--min-driver-version",
      paramLabel = "V",
      description = "Default ${DEFAULT-VALUE}.")
  Version driver = HostCheck.Minimums.DEFAULT.driver();

  @Option(names = "--min-cuda-version", paramLabel = "V", description = "Default ${DEFAULT-VALUE}.")
  Version cuda = HostCheck.Minimums.DEFAULT.cuda();

  @Option(
      names = "--min-container-toolkit-version",
      paramLabel = "V",
      description = "Default ${DEFAULT-VALUE}.")
  Version toolkit = HostCheck.Minimums.DEFAULT.toolkit();

  @Option(
      names = "--os-release",
      paramLabel = "FILE",
      description = "Plan for the system that this file describes. Default ${DEFAULT-VALUE}.")
  Path osRelease = Path.of("/etc/os-release");

  @Override
  public int run(Invocation call) throws InterruptedException {
    Programs programs = new Programs(call.environment());
    HostCheck.Minimums minimums = new HostCheck.Minimums(driver, cuda, toolkit);
    List<Check> checks = new HostCheck(programs, minimums).run();
    if (action == Action.INSTALL && ExitCodes.of(checks) != ExitCodes.SUCCESS) {
      InstallPlan plan = new InstallPlan(Distribution.read(osRelease), minimums.cuda(), programs);
      if (!install(call.terminal(), programs, plan.stepsFor(checks))) {
        return ExitCodes.FAILED;
      }
      checks = new HostCheck(programs, minimums).run();
    }
    call.print(checks, Json::checks, GpuHostCommand::lines);
    return ExitCodes.of(checks);
  }

  private boolean install(Terminal terminal, Programs programs, List<InstallPlan.Step> steps)
      throws InterruptedException {
    terminal.print(
        steps.stream().map(step -> "  " + step).collect(joining("\n", "The plan:\n", "")));
    if (!confirmed && !terminal.confirm("Run it?")) {
      terminal.note("nothing was changed. To install without being asked, add --yes");
      return false;
    }
    for (InstallPlan.Step step : steps) {
      terminal.note("running " + step);
      if (!programs.runVisibly(step.command(), step.input()) && step.required()) {
        terminal.note("that step failed, so the later ones were not run");
        return false;
      }
    }
    terminal.note(
        "installed. A new driver may need a reboot. containerd and the device plugin are left to the GPU Operator");
    return true;
  }

  private static String lines(List<Check> checks) {
    return checks.stream().map(GpuHostCommand::line).collect(joining("\n"));
  }

  private static String line(Check check) {
    return (check.level() == Check.Level.OK ? "OK: " : "MISSING: ")
        + check.name()
        + ": "
        + check.message();
  }
}
