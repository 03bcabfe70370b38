package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * One key of a job file, tied to its accessor and its setter in {@link JobSpec}.
 *
 * @param isMap whether its entries are read one by one, so that a problem can name the entry
 */
record JobKey(
    String name,
    KeyType<?> type,
    boolean isMap,
    String description,
    Function<JobSpec, Optional<Value>> writer,
    BiConsumer<JobSpec.Builder, Value> reader) {
  /** A key that may be absent. */
  static <T> JobKey optional(
      String name,
      KeyType<T> type,
      Function<JobSpec, Optional<T>> get,
      BiConsumer<JobSpec.Builder, T> set) {
    BiConsumer<JobSpec.Builder, Value> reader =
        (job, value) -> set.accept(job, type.parser().apply(value));
    return new JobKey(name, type, false, "", job -> get.apply(job).map(type.writer()), reader);
  }

  /** A key for which {@link JobSpec} has a default. */
  static <T> JobKey defaulted(
      String name, KeyType<T> type, Function<JobSpec, T> get, BiConsumer<JobSpec.Builder, T> set) {
    return optional(name, type, get.andThen(Optional::of), set);
  }

  static <T> JobKey list(
      String name,
      KeyType<List<T>> type,
      Function<JobSpec, List<T>> get,
      BiConsumer<JobSpec.Builder, T> add) {
    return defaulted(name, type, get, (job, items) -> items.forEach(item -> add.accept(job, item)));
  }

  static <T> JobKey map(
      String name, KeyType<T> type, Function<JobSpec, Map<String, T>> get, EntrySetter<T> set) {
    Function<JobSpec, Optional<Value>> writer =
        job -> {
          Fields entries = Fields.create();
          get.apply(job).forEach((key, entry) -> entries.put(key, type.writer().apply(entry)));
          return Optional.of(entries.toValue());
        };
    BiConsumer<JobSpec.Builder, Value> reader =
        (job, map) ->
            Values.mapping(map)
                .entries()
                .forEach((key, entry) -> set.put(job, key, type.parser().apply(entry)));
    return new JobKey(name, type, true, "", writer, reader);
  }

  /** The same key with the description that editors and the API's documentation show. */
  JobKey means(String text) {
    return new JobKey(name, type, isMap, text, writer, reader);
  }

  /** A builder's method that sets one entry of a map. */
  interface EntrySetter<T> {
    void put(JobSpec.Builder job, String key, T value);
  }

  /** Whether the key maps names that the user chooses, and which may hold dots, to text. */
  boolean mapsNamesToText() {
    return type.equals(KeyType.OUTPUTS) || (isMap && !type.equals(KeyType.PLUGIN_BLOCK));
  }

  boolean isPath() {
    return type.equals(KeyType.PATH);
  }
}
