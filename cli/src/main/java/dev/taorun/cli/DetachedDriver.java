package dev.taorun.cli;

import dev.taorun.TaorunException;
import dev.taorun.workflow.Group;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts a process that drives a group, and that outlives this one and its terminal. */
final class DetachedDriver {
  private static final String SCRIPT =
      "trap '' HUP; set -mf; \"$0\" ${TAORUN_JAVA_OPTS:-} \"$@\" </dev/null >/dev/null 2>&1 &";

  private DetachedDriver() {}

  static void start(Invocation call, Group group) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "/bin/bash",
                "-c",
                SCRIPT,
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
    Module module = Main.class.getModule();
    command.addAll(
        module.isNamed()
            ? List.of(
                "-p",
                System.getProperty("jdk.module.path"),
                "-m",
                module.getName() + "/" + Main.class.getName())
            : List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of("drive", "--detached", group.id().value()));
    Optional.ofNullable(call.options().context).ifPresent(name -> command.add("--context=" + name));
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().clear();
    process.environment().putAll(call.environment());
    process.environment().putAll(group.secretVariables());
    // A group that a local job submits must not count as that job's stray process.
    process.environment().remove("TAORUN_LOCAL_RANK_FOLDER");
    try {
      process.start().onExit().join();
    } catch (IOException e) {
      throw new TaorunException(
          "Cannot start a driver in the background (%s). Run 'taorun drive %s'."
              .formatted(e.getMessage(), group.id()),
          e);
    }
  }
}
