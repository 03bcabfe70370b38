package dev.taorun.internal.tao;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.text.SpecMerge;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds a spec from layers, each of which overrides the ones before: the template, the spec file,
 * the job's {@code spec} key, and the job's GPU and node counts.
 */
record SpecLayers(JobSpec job, Action action, Value.Mapping file) {
  /** A spec lists the id of each GPU. */
  private static final int MAX_GPUS = 1024;

  /** Reads the job's spec file, if it has one. */
  static SpecLayers of(JobSpec job, Action action) {
    Value file =
        job.specFile().map(path -> TextFiles.parse(path, "spec_file")).orElse(Value.emptyMapping());
    if (file instanceof Value.Mapping keys) {
      return new SpecLayers(job, action, keys);
    }
    throw new InvalidInputException("spec_file", "must hold a map of keys");
  }

  /** Returns the user's part of the spec, without the template. */
  Value given() {
    return withOverrides(file);
  }

  /** Returns the action's template, which is empty if the action takes no spec. */
  Optional<Value> template() {
    return action.template().apply(given());
  }

  /** Builds the spec. The result is empty if neither the job nor its action has one. */
  Optional<Value.Mapping> build() {
    Optional<Value> template = template();
    if (template.isEmpty() && job.spec().isEmpty() && job.specFile().isEmpty()) {
      return Optional.empty();
    }
    Value.Mapping base =
        new SpecMerge("spec_file", template.orElse(Value.emptyMapping())).overlay(file).result();
    return Optional.of(withCounts(withOverrides(base)));
  }

  /**
   * Applies the job's {@code spec} key. Its top-level keys may be shorthands or dotted paths, while
   * nested keys are taken literally.
   */
  private Value.Mapping withOverrides(Value.Mapping base) {
    SpecMerge spec = new SpecMerge("spec", base);
    job.spec()
        .orElse(Value.emptyMapping())
        .entries()
        .forEach(
            (key, value) -> {
              if (base.entries().containsKey(key)) {
                spec.overlay(Value.emptyMapping().with(key, value));
              } else {
                spec.overlay(action.shorthands().getOrDefault(key, key), value);
              }
            });
    return spec.result();
  }

  /**
   * Writes the job's GPU and node counts into the spec. TAO updates these keys only if they are
   * present, and some networks use the spec's values without checking them.
   */
  private Value.Mapping withCounts(Value.Mapping spec) {
    Set<String> gpuKeys = new LinkedHashSet<>(action.gpuKey().stream().toList());
    Stream.concat(Stream.of("train"), SpecKeys.sectionsOf(action.command()).stream())
        .map(section -> section + ".num_gpus")
        .filter(key -> SpecTree.get(spec, key).isPresent())
        .forEach(gpuKeys::add);
    if (!gpuKeys.isEmpty() && job.gpuCount() > MAX_GPUS) {
      throw new InvalidInputException("gpu_count", "is per node, and must be at most " + MAX_GPUS);
    }
    List<Value> gpuIds =
        IntStream.range(0, gpuKeys.isEmpty() ? 0 : job.gpuCount())
            .<Value>mapToObj(Value::of)
            .toList();
    Value.Mapping counted = spec;
    for (String key : gpuKeys) {
      String section = key.substring(0, key.lastIndexOf('.') + 1);
      boolean taoSection = key.endsWith(".num_gpus");
      // A spec that lacks this section, such as that of a conversion, would reject the unknown key.
      if (!section.isEmpty() && SpecTree.get(spec, section).isEmpty()) {
        continue;
      }
      if (taoSection) {
        counted = SpecTree.set(counted, section + "num_nodes", Value.of(job.numNodes()));
      }
      if (job.gpuCount() > 0) {
        counted = SpecTree.set(counted, key, Value.of(job.gpuCount()));
        if (taoSection) {
          counted = SpecTree.set(counted, section + "gpu_ids", new Value.Sequence(gpuIds));
        }
      }
    }
    return action.nodeKey().isPresent()
        ? SpecTree.set(counted, action.nodeKey().get(), Value.of(job.numNodes()))
        : counted;
  }
}
