package dev.taorun.platform.docker;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import java.util.Collections;
import java.util.List;

/**
 * Shares out the daemon's GPUs. Docker does not: a count of 2 always means devices 0 and 1, whoever
 * uses them.
 */
record Gpus(Docker docker, JobId id, DockerOptions options) {
  /** Returns free devices, as many as all of the job's ranks need. */
  List<String> choose() {
    int needed = options.job().gpuCount() * options.job().numNodes();
    if (needed == 0) {
      return List.of();
    }
    List<String> all = options.gpus().orElseGet(this::ofMachine);
    if (all.size() < needed) {
      throw new InvalidInputException(
          "gpu_count",
          "the ranks need %d GPUs in all, and %s only %d. On Docker, all ranks share one machine"
              .formatted(
                  needed,
                  options.gpus().isPresent()
                      ? "options.docker.gpus lists"
                      : "the daemon's machine has",
                  all.size()));
    }
    List<Container> holders = holdersOf(all);
    List<String> free =
        all.stream()
            .filter(gpu -> holders.stream().noneMatch(holder -> holder.gpus().contains(gpu)))
            .toList();
    if (free.size() < needed) {
      throw busy(holders);
    }
    return free.subList(0, needed);
  }

  /**
   * Two submits can choose the same devices at once. Each looks again once its containers exist, so
   * at least one sees the other.
   */
  void requireStillFree(List<String> chosen) {
    List<Container> holders = chosen.isEmpty() ? List.of() : holdersOf(chosen);
    if (!holders.isEmpty()) {
      throw busy(holders);
    }
  }

  /**
   * A container of ours holds its devices from its creation, and anyone else's only while it runs.
   */
  private List<Container> holdersOf(List<String> gpus) {
    return Container.find(docker, "status=created", "status=running", "status=paused").stream()
        .filter(
            container ->
                !container.job().equals(id.value())
                    && (container.hasStarted() || container.isRank()))
        .filter(container -> !Collections.disjoint(container.gpus(), gpus))
        .toList();
  }

  private static PlatformException busy(List<Container> holders) {
    return PlatformException.full(
        "Too few GPUs are free: "
            + holders.stream()
                .map(
                    holder ->
                        (holder.isRank() ? "job " + holder.job() : "the container " + holder.name())
                            + " has "
                            + String.join(", ", holder.gpus()))
                .collect(joining("; "))
            + ". Submit again when one has ended.");
  }

  /** The API does not list them, but NVIDIA's runtime adds its tool to any image. */
  private List<String> ofMachine() {
    return docker
        .run(
            "run",
            "--rm",
            "--network=none",
            "--gpus=all",
            "--entrypoint=nvidia-smi",
            "--",
            options.job().image().orElseThrow(),
            "--query-gpu=index",
            "--format=csv,noheader")
        .lines()
        .map(String::strip)
        .toList();
  }
}
