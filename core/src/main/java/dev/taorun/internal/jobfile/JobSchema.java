package dev.taorun.internal.jobfile;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Option;
import dev.taorun.spi.Plugin;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The JSON Schema of a job file, for editors and for the API's description. */
public final class JobSchema {
  private JobSchema() {}

  /** The schema, with a block under {@code options} for each of these plugins that has options. */
  public static Value of(List<Plugin> plugins) {
    Fields keys = Fields.create();
    JobKeys.ALL.forEach(key -> keys.put(key.name(), schemaOf(key)));
    keys.put(
        JobLayers.EXTENDS,
        Fields.create()
            .put("type", "string")
            .put("description", "A job file whose keys lie under these")
            .toValue());
    Fields head =
        Fields.create()
            .put("$schema", "https://json-schema.org/draft/2020-12/schema")
            .put("title", "A taorun job");
    Value.Mapping schema = closedObject(head, keys.toValue());
    return Overrides.apply(schema, "properties.options.properties", blocksOf(plugins));
  }

  private static Value schemaOf(JobKey key) {
    Fields schema = Fields.of(YamlReader.read("{" + key.type().schema() + "}").root());
    key.writer()
        .apply(JobSpec.builder().build())
        .filter(Value.Scalar.class::isInstance)
        .ifPresent(value -> schema.put("default", value));
    return schema.put("description", key.description()).toValue();
  }

  private static Value blocksOf(List<Plugin> plugins) {
    Map<String, Map<String, Value>> options = new TreeMap<>();
    for (Plugin plugin : plugins) {
      for (Option<?> option : plugin.options()) {
        Value schema = Value.ofTexts(Map.of("description", option.description()));
        options.computeIfAbsent(plugin.id(), id -> new TreeMap<>()).put(option.name(), schema);
      }
    }
    Fields blocks = Fields.create();
    options.forEach(
        (id, keys) -> blocks.put(id, closedObject(Fields.create(), new Value.Mapping(keys))));
    return blocks.toValue();
  }

  private static Value.Mapping closedObject(Fields head, Value properties) {
    return head.put("type", "object")
        .put("additionalProperties", Value.of(false))
        .put("properties", properties)
        .toValue();
  }
}
