package dev.taorun.platform.docker;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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
    List<String> all = options.gpus().orElseGet(() -> List.copyOf(ofMachine().values()));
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
    List<Container> holders = holders();
    UnaryOperator<String> index = indexesOf(holders, all);
    Set<String> held =
        holders.stream().flatMap(holder -> holder.gpus().stream()).map(index).collect(toSet());
    List<String> free = all.stream().filter(gpu -> !held.contains(index.apply(gpu))).toList();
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
    List<Container> holders = chosen.isEmpty() ? List.of() : holders();
    UnaryOperator<String> index = indexesOf(holders, chosen);
    if (holders.stream()
        .flatMap(holder -> holder.gpus().stream())
        .map(index)
        .anyMatch(chosen.stream().map(index).toList()::contains)) {
      throw busy(holders);
    }
  }

  /**
   * A container of ours holds its devices from its creation, and anyone else's only while it runs.
   */
  private List<Container> holders() {
    return Container.find(docker, "status=created", "status=running", "status=paused").stream()
        .filter(
            container ->
                !container.job().equals(id.value())
                    && (container.hasStarted() || container.isRank()))
        .filter(container -> !container.gpus().isEmpty())
        .toList();
  }

  /** A device may also go by its UUID, or by either after the prefix of a CDI name. */
  private UnaryOperator<String> indexesOf(List<Container> holders, List<String> own) {
    boolean byUuid =
        !holders.isEmpty()
            && Stream.concat(
                    own.stream(), holders.stream().flatMap(holder -> holder.gpus().stream()))
                .anyMatch(gpu -> gpu.contains("GPU-"));
    Map<String, String> indexes = byUuid ? ofMachine() : Map.of();
    return gpu -> {
      String name = gpu.replaceFirst(".*=", "");
      return indexes.getOrDefault(name, name);
    };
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

  /**
   * Returns the indexes by UUID. The API does not list them, but NVIDIA's runtime adds its tool to
   * any image.
   */
  private Map<String, String> ofMachine() {
    return docker
        .run(
            "run",
            "--rm",
            "--network=none",
            "--gpus=all",
            "--entrypoint=nvidia-smi",
            "--",
            options.job().image().orElseThrow(),
            "--query-gpu=uuid,index",
            "--format=csv,noheader")
        .lines()
        .map(line -> line.split(", "))
        .collect(
            toMap(
                fields -> fields[0],
                fields -> fields[1].strip(),
                (one, same) -> one,
                LinkedHashMap::new));
  }
}
