package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.RunningRank;
import dev.taorun.internal.outcome.Ranks;
import dev.taorun.internal.wrapper.Visit;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Tunnel;
import java.util.List;
import java.util.Optional;

/** Finds a rank while it runs, and enters it through its platform. */
public record RankAccess(TrackedJob job, int rank) implements RunningRank {
  private static final int HIGHEST_PORT = 65_535;

  @Override
  public RankProcess exec(List<String> command, StandardStreams streams) {
    if (command.isEmpty()) {
      throw new InvalidInputException("command", "is empty");
    }
    RankObservation running = find(Capability.EXEC);
    Optional<String> terminalType =
        streams.terminal().map(size -> job.jobs().settings().variable("TERM").orElse("xterm"));
    return job.session()
        .exec(job.id(), running, Visit.around(command, job.id(), rank, terminalType), streams);
  }

  @Override
  public Forwarding forward(int localPort, int port) {
    if (port < 1 || localPort < 0 || Math.max(port, localPort) > HIGHEST_PORT) {
      throw new InvalidInputException("port", "must be from 1 to " + HIGHEST_PORT);
    }
    RankObservation running = find(Capability.FORWARD);
    Tunnel tunnel = job.session().tunnel(job.id(), running, port);
    return tunnel.staysOnThisMachine() && localPort == port
        ? PortForwarding.needless(job, running, port)
        : PortForwarding.listen(job, running, tunnel, localPort);
  }

  private RankObservation find(Capability needed) {
    if (!job.platform().capabilities().contains(needed)) {
      throw new InvalidInputException(
          "",
          "The platform '%s' does not offer '%s'.".formatted(job.platform().id(), needed.name()));
    }
    Optional<Observation> seen = job.observe();
    int ranks = seen.map(Observation::numNodes).orElse(Integer.MAX_VALUE);
    if (rank < 0 || rank >= ranks) {
      throw new InvalidInputException(
          "rank",
          seen.isPresent()
              ? "must be from 0 to " + (ranks - 1) + " in this job"
              : "must not be negative");
    }
    return seen.stream()
        .flatMap(found -> found.ranks().stream())
        .filter(found -> found.rank() == rank && Ranks.isRunning(found))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "",
                    "Rank %d is not running. %s"
                        .formatted(rank, new Tracker(job).update(seen).status())));
  }
}
