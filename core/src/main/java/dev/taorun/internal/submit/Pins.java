package dev.taorun.internal.submit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.launch.Draft;
import dev.taorun.internal.launch.SpecStaging;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The fixed URIs that stand in for those of a job's inputs that can move, such as a branch of a
 * repository. Every rank and attempt fetches the fixed ones, and so does a job that resumes this
 * one.
 *
 * @param fixed by the URI that the job gave
 */
record Pins(Map<String, String> fixed) {
  static final String FILE = "pins.json";
  private static final int FORMAT_VERSION = 1;

  /**
   * Pins the job's inputs and the URIs in its spec. Each store is asked even about a URI that the
   * earlier job pinned, so that a job whose inputs cannot move never reads that job's pins.
   */
  static Pins of(
      ActionResolver.Resolved job,
      Optional<EarlierJob> earlier,
      Stores stores,
      Consumer<String> notices) {
    Map<String, String> fixed = new TreeMap<>();
    sourcesOf(job, stores)
        .collect(groupingBy(stores::of, toSet()))
        .forEach(
            (store, sources) ->
                store
                    .pin(sources)
                    .forEach((from, to) -> fixed.put(from.toString(), to.toString())));
    Map<String, String> before =
        earlier.filter(unused -> !fixed.isEmpty()).map(Pins::keptBy).orElse(Map.of());
    fixed.replaceAll(
        (uri, now) -> {
          String kept = before.getOrDefault(uri, now);
          notices.accept(
              kept.equals(now)
                  ? "%s is pinned to %s.".formatted(uri, now)
                  : "%s stays pinned to %s, as in job %s. It is now %s."
                      .formatted(uri, kept, earlier.orElseThrow().name(), now));
          return kept;
        });
    return new Pins(fixed);
  }

  /** A URI that is not usable is left for the planners, which refuse it by its key. */
  private static Stream<Location> sourcesOf(ActionResolver.Resolved job, Stores stores) {
    return Stream.concat(
            job.job().inputs().values().stream(), urisInSpec(job, stores).values().stream())
        .flatMap(
            uri -> {
              try {
                return Stream.of(stores.usable(uri));
              } catch (IllegalArgumentException e) {
                return Stream.empty();
              }
            });
  }

  private static Map<String, String> urisInSpec(ActionResolver.Resolved job, Stores stores) {
    return job.spec().map(spec -> SpecStaging.urisIn(spec, job.action(), stores)).orElse(Map.of());
  }

  /** A job can write its own records, so a stored pin must not lead to another store or owner. */
  private static Map<String, String> keptBy(EarlierJob earlier) {
    Map<String, String> kept =
        new HashMap<>(
            earlier
                .record()
                .filter(record -> record.spec().isPresent())
                .map(JobRecord::pins)
                .or(() -> earlier.stored(FILE, FORMAT_VERSION, fields -> fields.texts("pins")))
                .orElse(Map.of()));
    kept.entrySet().removeIf(pin -> !pin.getValue().startsWith(topOf(pin.getKey())));
    return kept;
  }

  private static String topOf(String uri) {
    return uri.replaceFirst("(?s)(://[^/]*/).*", "$1");
  }

  /** The draft with the fixed URIs. The job as submitted keeps those that the user wrote. */
  Draft applyTo(Draft draft, Stores stores) {
    ActionResolver.Resolved given = draft.resolved();
    JobSpec.Builder job = given.job().toBuilder();
    given.job().inputs().forEach((path, uri) -> job.input(path, fixedOf(uri)));
    Map<String, String> uris = urisInSpec(given, stores);
    BiFunction<String, Value.Scalar, Value> fix =
        (key, scalar) -> uris.containsKey(key) ? Value.of(fixedOf(scalar.text())) : scalar;
    return draft.with(
        new ActionResolver.Resolved(
            job.build(),
            given.action(),
            given.spec().map(spec -> (Value.Mapping) SpecTree.mapScalars(spec, "", fix)),
            given.mainFiles(),
            given.parentCheckpoint(),
            given.remarks()));
  }

  private String fixedOf(String uri) {
    return fixed.getOrDefault(Location.parse(uri).toString(), uri);
  }

  byte[] encode() {
    return Records.encode(
        Fields.create().put("format_version", FORMAT_VERSION).putTexts("pins", fixed));
  }
}
