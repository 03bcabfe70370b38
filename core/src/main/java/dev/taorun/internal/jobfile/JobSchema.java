package dev.taorun.internal.jobfile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.Value;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.Values;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The JSON Schema of a job file, for editors and for the API's description. */
public final class JobSchema {
  private JobSchema() {}

  /** With a block under {@code options} for each of these plugins that has any. */
  public static Value of(List<Plugin> plugins) {
    Map<String, Map<String, Value>> options = new TreeMap<>();
    plugins.forEach(
        plugin ->
            plugin
                .options()
                .forEach(
                    option ->
                        options
                            .computeIfAbsent(plugin.id(), id -> new TreeMap<>())
                            .put(
                                option.name(),
                                Value.ofTexts(Map.of("description", option.description())))));
    Fields blocks = Fields.create();
    options.forEach(
        (id, keys) ->
            blocks.put(
                id,
                Fields.create()
                    .put("type", "object")
                    .put("additionalProperties", Value.of(false))
                    .put("properties", new Value.Mapping(keys))
                    .toValue()));
    return Overrides.apply(withoutPlugins(), "properties.options.properties", blocks.toValue());
  }

  private static Value.Mapping withoutPlugins() {
    try (InputStream yaml =
        requireNonNull(JobSchema.class.getResourceAsStream("job.schema.yaml"))) {
      return Values.mapping(YamlReader.read(new String(yaml.readAllBytes(), UTF_8)).root());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
