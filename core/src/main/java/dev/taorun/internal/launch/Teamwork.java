package dev.taorun.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.wrapper.Wrapper;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Capability;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.LauncherFile;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How a job's ranks work together: all that its launcher says, as far as its platform allows.
 *
 * @param firstRankDecides false on one node, where it would make no difference
 * @param leastNodes the job's {@code num_nodes}, unless it is elastic
 */
record Teamwork(
    Draft draft,
    Rendezvous rendezvous,
    List<LauncherFile> files,
    Optional<String> workerCommand,
    boolean firstRankDecides,
    int leastNodes) {
  private static final String FOLDER = "launcher";
  private static final int USUAL_LINK_PORT = 47100;

  private record JobTopology(JobSpec job, Placement placement) implements Topology {}

  static Teamwork of(DistributedLauncher launcher, Draft draft) {
    JobSpec job = draft.job();
    Topology topology = new JobTopology(job, draft.placement());
    boolean hasWorkers = job.numNodes() > 1;
    boolean mayShrink =
        job.minNodes().isPresent() && draft.can(Capability.ELASTIC) && !draft.isProbe();
    Teamwork teamwork =
        new Teamwork(
            draft,
            launcher.plan(topology),
            launcher.files(topology),
            launcher.workerCommand(topology).filter(unused -> hasWorkers),
            hasWorkers && launcher.firstRankDecides(topology),
            mayShrink ? launcher.leastNodes(job) : job.numNodes());
    if (teamwork.firstRankDecides() && !draft.can(Capability.SIDECARS)) {
      throw new InvalidInputException(
          "launcher",
          "'%s' needs a runner on several nodes, and the platform '%s' cannot run one"
              .formatted(launcher.id(), draft.platform().id()));
    }
    return teamwork;
  }

  boolean isElastic() {
    return leastNodes < draft.job().numNodes();
  }

  /**
   * The port of the link between the runners, if the job needs one. A retry learns its addresses
   * through it.
   */
  OptionalInt linkPort(boolean restartsTogether) {
    boolean needsAddresses =
        restartsTogether
            && draft.job().numNodes() > 1
            && rendezvous.addressesVariable().isPresent();
    return firstRankDecides || needsAddresses
        ? OptionalInt.of(draft.placement().freePort().orElse(USUAL_LINK_PORT))
        : OptionalInt.empty();
  }

  /** Ships the launcher's files, and adds the wrapper's last steps before the command. */
  void equip(Wrapper wrapper, boolean restartsTogether) {
    files.forEach(
        file ->
            draft.ship(
                FOLDER + "/" + file.path(), file.text().getBytes(UTF_8), file.executable(), false));
    boolean linked = linkPort(restartsTogether).isPresent();
    if (linked) {
      wrapper.link(firstRankDecides);
    }
    rendezvous
        .addressesVariable()
        .ifPresent(
            name -> {
              if (linked) {
                wrapper.exportLinkedAddresses(name);
              } else {
                wrapper.export(name, shipHosts());
              }
            });
    if (!rendezvous.trainerMarks().isEmpty()) {
      wrapper.stopTrainersFirst(
          rendezvous.trainerMarks(), draft.placement().filesDirectory() + "/" + FOLDER);
    }
    workerCommand.ifPresent(wrapper::runOnWorkers);
  }

  private String shipHosts() {
    // A sole rank may have no name in DNS.
    List<String> hosts =
        draft.job().numNodes() == 1 ? List.of("127.0.0.1") : draft.placement().hosts();
    return draft.ship("hosts", (String.join("\n", hosts) + "\n").getBytes(UTF_8), false, false);
  }
}
