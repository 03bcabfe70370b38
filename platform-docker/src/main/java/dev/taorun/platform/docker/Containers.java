package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Bash;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Programs;
import dev.taorun.spi.Quantities;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The commands that create a job's containers. All of them mount the job's volume, and a rank
 * shares a volume of its own with its runner. The runner starts first and ends last, so it is the
 * one that joins the network.
 */
record Containers(Launch launch, DockerOptions options) {
  static final String RANK_VARIABLE = "JOB_COMPLETION_INDEX";
  static final String JOB_FOLDER = "/taorun/job";
  static final String SCRATCH = "/taorun/scratch";

  /** Where {@code file:///} is for a runner. */
  static final String CLIENT_FILES = JOB_FOLDER + "/client";

  /** Docker's 64 MB makes data loaders crash. This is only a ceiling, and takes no memory. */
  private static final String USUAL_SHM = "64Gi";

  private static final int SHARES_PER_CORE = 1024;
  private static final int MOST_SHARES = 262_144;
  private static final String SUPERVISOR =
      Bash.script(Containers.class.getResourceAsStream("supervisor.sh"));

  static String volumeOf(JobId id) {
    return "taorun-" + id;
  }

  static String networkOf(JobId id) {
    return "taorun-" + id;
  }

  static Placement placement(JobId id, DockerOptions options, Location ownFolder) {
    List<String> hosts =
        IntStream.range(0, options.job().numNodes())
            .mapToObj(rank -> options.usesHostNetwork() ? "127.0.0.1" : id + "-" + rank)
            .toList();
    Placement.Builder placement =
        Placement.builder(hosts, RANK_VARIABLE, JOB_FOLDER + "/files", SCRATCH)
            .reportFile(SCRATCH + "/report")
            .defaultResultsRoot(ownFolder)
            .ownFolder(ownFolder)
            .gracePeriod(options.gracePeriod());
    if (options.usesHostNetwork()) {
      placement.freePort(20_000 + Math.floorMod(id.value().hashCode(), 12_000));
    }
    return placement.build();
  }

  String rankName(int rank) {
    return launch.id() + "-" + Container.rankRole(rank);
  }

  String runnerName(int rank) {
    return launch.id() + "-" + Container.runnerRole(rank);
  }

  String scratchVolume(int rank) {
    return volumeOf(launch.id()) + "-" + rank;
  }

  List<String> runner(int rank, Launch.Sidecar runner) {
    List<String> flags = new ArrayList<>(network(rank));
    flags.addAll(
        List.of("--user=0", "--env=" + Launch.Sidecar.FILE_ROOT_VARIABLE + "=" + CLIENT_FILES));
    return create(
        rank, Container.runnerRole(rank), flags, runner.image(), "runner.sh && _taorun_runner");
  }

  /**
   * Returns the command for a rank's own container.
   *
   * @param scratchOnDaemon the folder of the rank's volume. Before Docker 26, a part of a volume
   *     can be mounted only from there
   */
  List<String> rank(int rank, List<String> gpus, String scratchOnDaemon) {
    JobSpec job = launch.job();
    List<String> flags =
        new ArrayList<>(
            launch.runner().isPresent()
                ? List.of("--network=container:" + runnerName(rank))
                : network(rank));
    flags.add("--shm-size=" + Quantities.bytes(job.shmSize().or(job::memory).orElse(USUAL_SHM)));

    // Without the second flag, the rank could swap as much again.
    job.memory()
        .map(Quantities::bytes)
        .ifPresent(bytes -> flags.addAll(List.of("--memory=" + bytes, "--memory-swap=" + bytes)));
    job.cpu()
        .ifPresent(
            cpu ->
                flags.add(
                    "--cpu-shares="
                        + Math.min(
                            MOST_SHARES, 2 + Math.round(Quantities.cores(cpu) * SHARES_PER_CORE))));
    options.user().ifPresent(user -> flags.add("--user=" + user));
    // NVIDIA's images ask for all GPUs, and would get them where its runtime is the default.
    flags.add(
        gpus.isEmpty()
            ? "--env=NVIDIA_VISIBLE_DEVICES=void"
            : "--gpus=" + csv("device=" + String.join(",", gpus)));
    if (rank == 0) {
      flags.add(
          "--label="
              + Container.DESCRIPTION_LABEL
              + "="
              + Base64.getEncoder()
                  .encodeToString(JobDescription.write(launch, true).getBytes(UTF_8)));
    }
    // Unlike --volume, --mount refuses a folder that does not exist.
    options.volumes().stream()
        .map(volume -> volume.split(":"))
        .forEach(
            parts ->
                flags.add(
                    mount(parts[0].matches("\\w[\\w.-]*") ? "volume" : "bind", parts[0], parts[1])
                        + (parts[parts.length - 1].equals("ro") ? ",readonly" : "")));
    launch.runner().stream()
        .flatMap(runner -> runner.sharedPaths().stream())
        .forEach(
            shared ->
                flags.add(mount("bind", scratchOnDaemon + "/" + shared.place(), shared.path())));
    return create(
        rank,
        Container.rankRole(rank),
        flags,
        job.image().orElseThrow(),
        "main.sh && _taorun_rank");
  }

  static String secretsFile(String program) {
    return JOB_FOLDER + "/" + program + ".secrets";
  }

  private List<String> network(int rank) {
    Optional<String> network =
        options.needsOwnNetwork() ? Optional.of(networkOf(launch.id())) : options.network();
    List<String> flags = new ArrayList<>(network.map("--network="::concat).stream().toList());
    if (!options.usesHostNetwork()) {
      flags.add("--hostname=" + rankName(rank));
      if (launch.job().numNodes() > 1) {
        flags.add("--network-alias=" + rankName(rank));
      }
    }
    return flags;
  }

  private List<String> create(
      int rank, String role, List<String> flags, String image, String script) {
    String ofJob = Container.JOB_LABEL + "=" + launch.id();
    String settings =
        "_taorun_nodes=%d _taorun_grace=%d\n"
            .formatted(launch.job().numNodes(), options.gracePeriod().toSeconds());
    return Stream.of(
            List.of(
                "create",
                "--pull=never",
                "--name=" + launch.id() + "-" + role,
                "--label=" + ofJob,
                "--label=" + Container.ROLE_LABEL + "=" + role,
                "--env=" + RANK_VARIABLE + "=" + rank,
                "--no-healthcheck",
                "--stop-timeout=" + options.gracePeriod().toSeconds(),
                mount("volume", volumeOf(launch.id()), JOB_FOLDER) + ",volume-label=" + ofJob,
                mount("volume", scratchVolume(rank), SCRATCH) + ",volume-label=" + ofJob),
            flags,
            List.of(
                "--entrypoint=/bin/bash",
                "--",
                image,
                "-c",
                settings + SUPERVISOR + "source " + JOB_FOLDER + "/" + script))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * The scripts that define {@code _taorun_program}, by their paths. They are files, since one
   * argument may not be long enough.
   */
  Map<String, String> scripts() {
    Map<String, String> scripts =
        new LinkedHashMap<>(Map.of(JOB_FOLDER + "/main.sh", function("main", launch.main())));
    launch
        .runner()
        .ifPresent(
            runner ->
                scripts.put(
                    JOB_FOLDER + "/runner.sh",
                    function("runner", runner.program()) + Programs.sidecarKeeper()));
    return scripts;
  }

  private static String function(String name, Launch.Program program) {
    return "_taorun_program() {\n" + Programs.withSecretsFrom(secretsFile(name), program) + "}\n";
  }

  private static String mount(String type, String source, String target) {
    return "--mount=type=" + type + "," + csv("source=" + source) + "," + csv("target=" + target);
  }

  /** Docker reads these flags as a line of CSV. */
  private static String csv(String field) {
    return '"' + field.replace("\"", "\"\"") + '"';
  }
}
