package dev.taorun.kubeflow;

import dev.taorun.JobFile;
import dev.taorun.model.Durations;
import dev.taorun.model.Value;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** The job file, while the converters fill it in. */
final class JobDraft {
  private final Map<JobKey, Value> keys = new EnumMap<>(JobKey.class);
  private final PodPatch patch = new PodPatch();

  void set(JobKey key, Value value) {
    keys.put(key, value);
  }

  void set(JobKey key, String text) {
    set(key, Value.of(text));
  }

  void set(JobKey key, int number) {
    set(key, Value.of(number));
  }

  void set(JobKey key, Duration time) {
    set(key, Durations.format(time));
  }

  /** Sets the key to the field's text, if it has any. */
  void copy(JobKey key, Field field) {
    field.text().filter(text -> !text.isEmpty()).ifPresent(text -> set(key, text));
  }

  /** Sets one entry of a key that holds a map. */
  void put(JobKey key, String name, String text) {
    set(key, mapping(key).with(name, Value.of(text)));
  }

  /** Adds one item to a key that holds a list. */
  void add(JobKey key, Value item) {
    set(key, PodPatch.appended(keys.getOrDefault(key, Value.ofNull()), item));
  }

  boolean has(JobKey key) {
    return keys.containsKey(key);
  }

  /** Whether the map under the key has this name, with a text other than this one. */
  boolean contradicts(JobKey key, String name, String text) {
    return mapping(key).get(name).filter(given -> !given.equals(Value.of(text))).isPresent();
  }

  PodPatch patch() {
    return patch;
  }

  JobFile toFile() {
    patch.toValue().ifPresent(value -> set(JobKey.POD_PATCH, value));
    JobFile file = JobFile.empty();
    for (Map.Entry<JobKey, Value> entry : keys.entrySet()) {
      file = file.with(entry.getKey().dotted(), entry.getValue());
    }
    return file;
  }

  private Value.Mapping mapping(JobKey key) {
    return keys.get(key) instanceof Value.Mapping entries ? entries : Value.emptyMapping();
  }
}
