package dev.taorun;

import static java.util.stream.Collectors.joining;

import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.model.Value;
import java.util.List;

/** What a submit would create, with every secret masked. */
public final class DryRun {
  private final List<Value> resources;

  DryRun(List<Value> resources) {
    this.resources = List.copyOf(resources);
  }

  public List<Value> resources() {
    return resources;
  }

  /** One YAML document per resource. */
  public String toYaml() {
    return resources.stream().map(YamlWriter::write).collect(joining("---\n"));
  }

  /** A JSON list of the resources. */
  public String toJson() {
    return JsonText.write(new Value.Sequence(resources));
  }
}
