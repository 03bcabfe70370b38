package dev.taorun;

import static java.util.stream.Collectors.joining;

import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.model.Value;
import java.util.List;

/** What a submit would create, with every secret masked. */
public final class DryRun {
  private final List<Value> resources;

  private final Value summary;

  DryRun(List<Value> resources, Value summary) {
    this.summary = summary;
    this.resources = List.copyOf(resources);
  }

  public List<Value> resources() {
    return resources;
  }

  /**
   * The job in about a dozen keys, as YAML: its image, command, size and data, after its action and
   * the policies have been applied, and where its results would go.
   *
   * @since 0.2.0
   */
  public String summaryYaml() {
    return YamlWriter.write(summary);
  }

  /**
   * As {@link #summaryYaml}, in JSON.
   *
   * @since 0.2.0
   */
  public String summaryJson() {
    return JsonText.write(summary);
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
