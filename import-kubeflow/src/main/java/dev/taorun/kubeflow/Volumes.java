package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Carries over each volume: by a job file's own keys if they say all of it, or else in the patch.
 */
record Volumes(Pod pod, JobDraft job) {
  private static final String SHARED_MEMORY = "/dev/shm";

  /** How taorun names the entries of the option {@code volumes}. */
  private static final Pattern GENERATED_NAME = Pattern.compile("volume-\\d+");

  void carry() {
    List<Field> volumes = pod.spec().get("volumes").items();
    List<Field> mounts = pod.container().get("volumeMounts").items();
    boolean namesClash =
        volumes.stream().map(Volumes::nameOf).anyMatch(GENERATED_NAME.asMatchPredicate());
    for (Field volume : volumes) {
      List<Field> own =
          mounts.stream().filter(mount -> nameOf(mount).equals(nameOf(volume))).toList();
      boolean plain = !namesClash && !own.isEmpty() && !isUsedElsewhere(volume);
      if (plain && (carryAsSharedMemory(volume, own) || carryAsOption(volume, own))) {
        volume.settle();
      } else {
        job.patch().addToPod(volume.key(), volume.verbatim());
        own.forEach(mount -> job.patch().addToContainer(mount.key(), mount.verbatim()));
      }
    }
    mounts.stream()
        .filter(mount -> volumes.stream().map(Volumes::nameOf).noneMatch(nameOf(mount)::equals))
        .forEach(
            mount ->
                mount.refuse("names no volume of the pod; add the volume, or remove the mount"));
  }

  /** Whether anything but the container's mounts needs the volume to keep its name. */
  private boolean isUsedElsewhere(Field volume) {
    return Stream.of(pod.spec().get("initContainers"), pod.container().get("volumeDevices"))
        .flatMap(Field::tree)
        .anyMatch(field -> field.key().equals("name") && field.peek().equals(nameOf(volume)));
  }

  private boolean carryAsSharedMemory(Field volume, List<Field> mounts) {
    Field folder = volume.get("emptyDir");
    Field size = folder.get("sizeLimit");
    boolean fits =
        volume.hasOnly("name", "emptyDir")
            && folder.hasOnly("medium", "sizeLimit")
            && folder.get("medium").peek().equals("Memory")
            && (!size.isPresent() || Resources.SIZE.matcher(size.peek()).matches())
            && mounts.stream()
                .allMatch(mount -> mount.hasOnly("name", "mountPath") && isAtSharedMemory(mount));
    if (fits) {
      job.copy(JobKey.SHM_SIZE, size);
      mounts.forEach(Field::settle);
    }
    return fits;
  }

  private boolean carryAsOption(Field volume, List<Field> mounts) {
    Optional<Value.Mapping> source = sourceOf(volume);
    boolean fits =
        source.isPresent()
            && mounts.stream()
                .allMatch(
                    mount ->
                        mount.hasOnly("name", "mountPath", "subPath", "readOnly")
                            && !isAtSharedMemory(mount));
    if (fits) {
      mounts.forEach(mount -> job.add(JobKey.VOLUMES, mounted(source.orElseThrow(), mount)));
    }
    return fits;
  }

  private static Value mounted(Value.Mapping source, Field mount) {
    mount.get("name").settle();
    Map<String, Value> keys = new LinkedHashMap<>(source.entries());
    keys.put("mount_path", Value.of(mount.get("mountPath").requiredText()));
    mount
        .get("subPath")
        .text()
        .filter(path -> !path.isEmpty())
        .ifPresent(path -> keys.put("sub_path", Value.of(path)));
    if (mount.get("readOnly").isTrue()) {
      keys.put("read_only", Value.of(true));
    }
    return new Value.Mapping(keys);
  }

  private static Optional<Value.Mapping> sourceOf(Field volume) {
    List<Field> sources =
        volume.entries().stream().filter(entry -> !entry.key().equals("name")).toList();
    if (sources.size() != 1) {
      return Optional.empty();
    }
    Field source = sources.get(0);
    return switch (source.key()) {
      case "persistentVolumeClaim" -> named("pvc", source, "claimName");
      case "hostPath" -> named("host_path", source, "path");
      case "configMap" -> named("config_map", source, "name");
      case "secret" -> named("secret", source, "secretName");
      case "nfs" ->
          source.hasOnly("server", "path")
              ? Optional.of(Value.emptyMapping().with("nfs", source.verbatim()))
              : Optional.empty();
      default -> Optional.empty();
    };
  }

  private static Optional<Value.Mapping> named(String kind, Field source, String onlyKey) {
    return source.hasOnly(onlyKey)
        ? Optional.of(Value.emptyMapping().with(kind, Value.of(source.get(onlyKey).requiredText())))
        : Optional.empty();
  }

  private static boolean isAtSharedMemory(Field mount) {
    return mount.get("mountPath").peek().matches(SHARED_MEMORY + "/?");
  }

  private static String nameOf(Field volumeOrMount) {
    return volumeOrMount.get("name").peek();
  }
}
