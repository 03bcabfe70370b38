package dev.taorun.platform.slurm;

import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.spi.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Where one job's files are on the cluster, and what runs it. */
record Layout(JobId id, SlurmOptions options, Site site) {
  static final String RANK_VARIABLE = "JOB_COMPLETION_INDEX";

  /** Jobs may share a node, so each takes one of the ports below those that Linux hands out. */
  private static final int FIRST_PORT = 20_000;

  private static final int PORTS = 12_000;

  String workDir() {
    return options.workDir(site.home());
  }

  String folder() {
    return workDir() + "/" + id;
  }

  ContainerRuntime runtime() {
    return site.runtimeOf(options);
  }

  Optional<Image> image() {
    return options
        .job()
        .image()
        .filter(unused -> options.hasContainer())
        .map(name -> new Image(name, runtime()));
  }

  Duration gracePeriod() {
    return options.gracePeriod(site.timeLimitOf(options));
  }

  /**
   * With a rank after it, this stands for that rank's node until {@code batch.sh} knows its name.
   */
  String hostMark() {
    return "taorun-node-of-" + id + "-";
  }

  Placement placement() {
    // Outside a container, the rank starts in the work folder within its scratch folder, as the
    // runner does.
    String scratch = options.hasContainer() ? "/taorun/scratch" : "..";
    List<String> hosts =
        IntStream.range(0, options.job().numNodes()).mapToObj(rank -> hostMark() + rank).toList();
    return Placement.builder(hosts, RANK_VARIABLE, folder() + "/files", scratch)
        .bareRunnerScratch("..")
        .ownFolder(Location.parse("file://" + workDir() + "/results"))
        .ownIdentity(true)
        .reportFile(scratch + "/report")
        .freePort(FIRST_PORT + Math.floorMod(id.value().hashCode(), PORTS))
        .gracePeriod(gracePeriod())
        .build();
  }
}
