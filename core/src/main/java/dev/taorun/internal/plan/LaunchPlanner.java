package dev.taorun.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.format.Secrets;
import dev.taorun.model.Command;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Capability;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns one validated job into the {@link Launch} that a platform runs. */
final class LaunchPlanner {
  /** With the secret variables, shipped files must fit one Kubernetes Secret of 1 MiB. */
  private static final int MAX_SHIPPED_BYTES = 768 * 1024;

  private static final int MAX_SHIPPED_FILES = 1000;
  private static final int MAX_SCRIPTED_ENTRIES = 100;

  /** Half of Linux's limit, as a platform may have to escape the text. */
  private static final int MAX_INLINE_COMMAND_BYTES = JobRules.MAX_ARGUMENT_BYTES / 2;

  private static final Duration LINGER_FOR_LOGS = Duration.ofSeconds(2);
  private static final String WORKDIR_FOLDER = "workdir";
  private static final String COMMAND_FILE = "command.sh";

  private final JobSpec job;
  private final Placement placement;
  private final Secrets secrets;
  private final Wrapper wrapper;
  private final List<Launch.ShippedFile> files = new ArrayList<>();

  private record JobTopology(JobSpec job, Placement placement) implements Topology {}

  LaunchPlanner(JobSpec job, Placement placement, Set<Capability> capabilities, Secrets secrets) {
    this.job = job;
    this.placement = placement;
    this.secrets = secrets;
    boolean logsOutliveRanks = capabilities.contains(Capability.DURABLE_LOGS);
    this.wrapper =
        new Wrapper(
            placement, job.numNodes() == 1 || logsOutliveRanks ? Duration.ZERO : LINGER_FOR_LOGS);
  }

  Launch plan(JobId id, DistributedLauncher launcher) {
    Rendezvous rendezvous = launcher.plan(new JobTopology(job, placement));
    wrapper.join(rendezvous);
    List<String> command = command(job.command().orElseThrow());
    job.workdir().map(Workdir::scan).ifPresent(this::ship);

    Map<String, String> variables = new LinkedHashMap<>(job.envVars());
    variables.putAll(rendezvous.variables());
    variables.keySet().removeAll(secrets.variables().keySet());
    variables.put("TAO_JOB_ID", id.value());
    Launch.Program main =
        new PlannedLaunch.PlannedProgram(
            wrapper.around(command, job.timeout()),
            Collections.unmodifiableMap(variables),
            secrets.variables());
    return new PlannedLaunch(id, job, main, List.copyOf(files));
  }

  /** A command travels as a file when it is too long for an argument, or holds a secret. */
  private List<String> command(Command command) {
    List<String> inline;
    String script;
    if (command instanceof Command.Arguments arguments) {
      inline = arguments.values();
      script = "exec -- " + Bash.words(inline);
    } else {
      script = ((Command.Script) command).text();
      inline = List.of("/bin/bash", "-c", "--", script);
    }
    boolean secret = inline.stream().anyMatch(secrets::appearIn);
    int size = JobRules.byteLength(script);
    if (!secret && size <= MAX_INLINE_COMMAND_BYTES) {
      return inline;
    }
    if (size > MAX_SHIPPED_BYTES) {
      throw new InvalidInputException(
          "command", "is larger than 768 KiB; move its data into a file");
    }
    files.add(new PlannedLaunch.PlannedFile(COMMAND_FILE, script.getBytes(UTF_8), false, secret));
    return List.of("/bin/bash", placement.filesDirectory() + "/" + COMMAND_FILE);
  }

  private void ship(Workdir workdir) {
    long room = MAX_SHIPPED_BYTES - files.stream().mapToLong(file -> file.content().length).sum();
    if (workdir.size() > room
        || workdir.files().size() > MAX_SHIPPED_FILES
        || workdir.links().size() + workdir.bareFolders().size() > MAX_SCRIPTED_ENTRIES) {
      throw new InvalidInputException(
          "workdir",
          "is over 768 KiB or 1000 files; list what the job does not need in .gitignore");
    }
    for (Workdir.Entry file : workdir.files()) {
      // Secret, because folders of code so often hold a .env file.
      files.add(
          new PlannedLaunch.PlannedFile(
              WORKDIR_FOLDER + "/" + file.path(), workdir.read(file), file.executable(), true));
    }
    wrapper.unpack(workdir, WORKDIR_FOLDER);
  }
}
