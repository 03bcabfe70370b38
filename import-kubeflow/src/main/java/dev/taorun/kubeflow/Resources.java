package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Carries over a container's resources. A job file's key sets both the request and the limit, so an
 * amount for which they differ goes into the patch instead.
 */
final class Resources {
  private static final String USUAL_GPU = "nvidia.com/gpu";
  private static final Pattern GPU = Pattern.compile("[^/]+/gpu(\\.shared)?|nvidia\\.com/mig-.+");
  private static final Pattern CORES =
      Pattern.compile("[1-9]\\d*m|(?!0*\\.?0*$)\\d+(\\.\\d{1,3})?");
  private static final Pattern DEVICES = Pattern.compile("\\d+([KMGT]i)?");

  /** The sizes that a job file takes. Kubernetes has more spellings, such as {@code 1e9}. */
  static final Pattern SIZE = Pattern.compile("[1-9]\\d*(\\.\\d+)?(k|Ki|[MGTP]i?)");

  private Resources() {}

  static void carry(Field resources, JobDraft job) {
    Field limits = resources.get("limits");
    Field requests = resources.get("requests");
    Optional<String> gpu = gpuResource(resources);
    // Written even when it is 0, because a job file's default is 1.
    job.set(JobKey.GPU_COUNT, gpuCount(resources));
    gpu.filter(name -> !name.equals(USUAL_GPU))
        .ifPresent(name -> job.set(JobKey.GPU_RESOURCE, name));

    Map<String, Value> unevenLimits = new LinkedHashMap<>();
    Map<String, Value> unevenRequests = new LinkedHashMap<>();
    for (String name : namesIn(resources).toList()) {
      Field limit = limits.get(name);
      Field request = requests.get(name);
      boolean even = limit.isPresent() && (!request.isPresent() || request.isSameAs(limit));
      if (even && (gpu.equals(Optional.of(name)) || setKey(name, limit.peek(), job))) {
        limit.settle();
        request.settle();
      } else {
        limit.text().ifPresent(amount -> unevenLimits.put(name, Value.of(amount)));
        request.text().ifPresent(amount -> unevenRequests.put(name, Value.of(amount)));
      }
    }
    Map<String, Value> rest = new LinkedHashMap<>();
    rest.put("requests", new Value.Mapping(unevenRequests));
    rest.put("limits", new Value.Mapping(unevenLimits));
    rest.put("claims", resources.get("claims").verbatim());
    rest.values().removeIf(value -> value.isNull() || value.equals(Value.emptyMapping()));
    if (!rest.isEmpty()) {
      job.patch().setOnContainer(resources.key(), new Value.Mapping(rest));
    }
  }

  static boolean asksForGpus(Field resources) {
    return gpuResource(resources)
        .filter(name -> !amountOf(name, resources).peek().equals("0"))
        .isPresent();
  }

  private static int gpuCount(Field resources) {
    return gpuResource(resources).flatMap(name -> amountOf(name, resources).count()).orElse(0);
  }

  private static Field amountOf(String name, Field resources) {
    Field limit = resources.get("limits").get(name);
    return limit.isPresent() ? limit : resources.get("requests").get(name);
  }

  private static Optional<String> gpuResource(Field resources) {
    List<String> gpus = namesIn(resources).filter(GPU.asMatchPredicate()).toList();
    return gpus.contains(USUAL_GPU) ? Optional.of(USUAL_GPU) : gpus.stream().findFirst();
  }

  private static Stream<String> namesIn(Field resources) {
    return Stream.of("limits", "requests")
        .flatMap(kind -> resources.get(kind).entries().stream())
        .map(Field::key)
        .distinct();
  }

  /** Returns whether a key of the job file could hold the amount. */
  private static boolean setKey(String resource, String amount, JobDraft job) {
    return switch (resource) {
      case "cpu" -> setIfMatches(CORES, amount, fit -> job.set(JobKey.CPU, fit));
      case "memory" -> setIfMatches(SIZE, amount, fit -> job.set(JobKey.MEMORY, fit));
      case "ephemeral-storage" -> setIfMatches(SIZE, amount, fit -> job.set(JobKey.DISK, fit));
      default -> setIfMatches(DEVICES, amount, fit -> job.put(JobKey.RESOURCES, resource, fit));
    };
  }

  private static boolean setIfMatches(Pattern form, String amount, Consumer<String> setter) {
    boolean matches = form.matcher(amount).matches();
    if (matches) {
      setter.accept(amount);
    }
    return matches;
  }
}
