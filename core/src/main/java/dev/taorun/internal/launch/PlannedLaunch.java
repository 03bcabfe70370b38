package dev.taorun.internal.launch;

import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Origin;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Core's {@link Launch}. */
record PlannedLaunch(
    JobId id,
    JobSpec job,
    Origin origin,
    Program main,
    List<ShippedFile> files,
    Optional<Sidecar> runner,
    Optional<Location> resultsDir,
    boolean restartsTogether,
    int leastNodes,
    int restarts)
    implements Launch {
  record PlannedSidecar(
      String image,
      Program program,
      List<SharedPath> sharedPaths,
      List<Location> sources,
      List<Location> destinations)
      implements Sidecar {}

  record PlannedProgram(
      List<String> command, Map<String, String> variables, Map<String, String> secretVariables)
      implements Program {
    @Override
    public String toString() {
      return "Program" + variables.keySet();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Files are never compared.
  record PlannedFile(String path, byte[] content, boolean isExecutable, boolean isSecret)
      implements ShippedFile {}
}
