package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The settings that have no key in a job file, and so reach the pod through {@code pod_patch}. */
final class PodPatch {
  /** What taorun calls the job's container. */
  static final String MAIN_CONTAINER = "main";

  private final Map<String, Value> pod = new LinkedHashMap<>();
  private final Map<String, Value> container = new LinkedHashMap<>();
  private String formerName = MAIN_CONTAINER;

  void setOnPod(String key, Value value) {
    pod.put(key, value);
  }

  void addToPod(String list, Value item) {
    pod.put(list, appended(pod.getOrDefault(list, Value.ofNull()), item));
  }

  void setOnContainer(String key, Value value) {
    container.put(key, value);
  }

  void addToContainer(String list, Value item) {
    container.put(list, appended(container.getOrDefault(list, Value.ofNull()), item));
  }

  /** Makes references to the container, as in a {@code resourceFieldRef}, follow its renaming. */
  void containerWasNamed(String name) {
    formerName = name;
  }

  Optional<Value> toValue() {
    Value.Mapping spec = new Value.Mapping(pod);
    if (!container.isEmpty()) {
      Map<String, Value> main = new LinkedHashMap<>(Map.of("name", Value.of(MAIN_CONTAINER)));
      main.putAll(container);
      spec = spec.with("containers", new Value.Sequence(List.of(new Value.Mapping(main))));
    }
    return spec.entries().isEmpty()
        ? Optional.empty()
        : Optional.of(Value.emptyMapping().with("spec", renamed("spec", spec)));
  }

  static Value appended(Value list, Value item) {
    List<Value> items = list instanceof Value.Sequence earlier ? earlier.items() : List.of();
    return new Value.Sequence(Stream.concat(items.stream(), Stream.of(item)).toList());
  }

  private Value renamed(String key, Value value) {
    if (value instanceof Value.Mapping mapping) {
      Map<String, Value> entries = new LinkedHashMap<>(mapping.entries());
      entries.replaceAll(this::renamed);
      return new Value.Mapping(entries);
    }
    if (value instanceof Value.Sequence list) {
      return new Value.Sequence(list.items().stream().map(item -> renamed(key, item)).toList());
    }
    boolean isReference = key.equals("containerName") && value.equals(Value.of(formerName));
    return isReference ? Value.of(MAIN_CONTAINER) : value;
  }
}
