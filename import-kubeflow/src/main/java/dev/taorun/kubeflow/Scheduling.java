package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries over where and when the pods may run. */
final class Scheduling {
  private static final List<String> TOLERATION_TEXTS = List.of("key", "value", "effect");

  private Scheduling() {}

  /** {@code policy} is Kubeflow's {@code schedulingPolicy}, which a plain Job lacks. */
  static void carry(Field pod, Optional<Field> policy, JobDraft job) {
    pod.get("nodeSelector")
        .entries()
        .forEach(label -> job.put(JobKey.NODE_SELECTOR, label.key(), label.text().orElseThrow()));
    pod.get("tolerations").items().forEach(item -> job.add(JobKey.TOLERATIONS, toleration(item)));
    job.copy(JobKey.PRIORITY_CLASS, pod.get("priorityClassName"));
    job.copy(JobKey.RUNTIME_CLASS, pod.get("runtimeClassName"));

    Field scheduler = pod.get("schedulerName");
    String name = scheduler.text().orElse("");
    Optional<Value> gang = policy.flatMap(given -> gang(name, given.get("queue")));
    if (gang.isPresent()) {
      job.set(JobKey.GANG, gang.get());
      policy
          .filter(Field::isPresent)
          .orElse(scheduler)
          .note("became 'gang', which starts all ranks or none");
    } else if (!name.isEmpty() && !name.equals("default-scheduler")) {
      job.patch().setOnPod(scheduler.key(), Value.of(name));
    }
    policy.stream()
        .flatMap(given -> given.entries().stream())
        .forEach(setting -> setting.drop("see the options 'gang' and 'priority_class'"));
  }

  /** An operator's own flags choose its gang scheduler, so a manifest only hints at it. */
  private static Optional<Value> gang(String scheduler, Field queue) {
    if (scheduler.equals("scheduler-plugins-scheduler")) {
      return Optional.of(Value.of("coscheduling"));
    }
    if (scheduler.equals("volcano") || (scheduler.isEmpty() && queue.isPresent())) {
      Value.Mapping volcano = Value.emptyMapping().with("scheduler", Value.of("volcano"));
      return Optional.of(
          queue.text().map(name -> volcano.with("queue", Value.of(name))).orElse(volcano));
    }
    return Optional.empty();
  }

  private static Value toleration(Field item) {
    Map<String, Value> keys = new LinkedHashMap<>();
    for (String key : TOLERATION_TEXTS) {
      item.get(key)
          .text()
          .filter(text -> !text.isEmpty())
          .ifPresent(text -> keys.put(key, Value.of(text)));
    }
    // Without a value, a job file's default would be Exists, which tolerates more.
    keys.put("operator", Value.of(item.get("operator").text().orElse("Equal")));
    item.get("tolerationSeconds")
        .count()
        .ifPresent(seconds -> keys.put("toleration_seconds", Value.of(seconds)));
    return new Value.Mapping(keys);
  }
}
