package dev.taorun;

import dev.taorun.internal.history.AnalysisFormat;
import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.ProgressFormat;
import dev.taorun.internal.protocol.StatusFormat;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.ActionInfo;
import dev.taorun.model.Check;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobStatus;
import dev.taorun.model.MetricRow;
import dev.taorun.model.MetricSeries;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Writes results as JSON. Every front end uses this class, so that they all give the same replies.
 */
public final class Json {
  private Json() {}

  public static String status(JobStatus status) {
    return JsonText.write(StatusFormat.encode(status));
  }

  public static String statuses(List<JobStatus> statuses) {
    return list(statuses, StatusFormat::encode);
  }

  public static String replicas(List<Replica> replicas) {
    return list(replicas, StatusFormat::encode);
  }

  /**
   * Parses any JSON text, for use by plugins. Throws {@link IllegalArgumentException} if the text
   * is not valid JSON.
   */
  public static Value parse(String json) {
    return JsonText.parse(json);
  }

  /** As {@link #parse}, for YAML. */
  public static Value parseYaml(String yaml) {
    return YamlReader.read(yaml).root();
  }

  /** Writes any value, indented. */
  public static String write(Value value) {
    return JsonText.write(value);
  }

  public static String plugins(List<PluginInfo> plugins) {
    return list(
        plugins,
        plugin ->
            Fields.create()
                .put("id", plugin.id())
                .put("kind", plugin.kind())
                .put("version", plugin.version().map(Value::of).orElse(Value.ofNull()))
                .put("origin", plugin.origin())
                .put("options", Value.ofTexts(plugin.options()))
                .put("problem", plugin.problem().map(Value::of).orElse(Value.ofNull()))
                .toValue());
  }

  public static String metrics(List<EpochMetrics> epochs) {
    return list(epochs, MetricsHistory::encode);
  }

  /**
   * Writes the series on one line, since they may have many points. A value that is not finite is
   * {@code null}.
   *
   * @since 0.2.0
   */
  public static String series(List<MetricSeries> series) {
    return JsonText.writeLine(
        new Value.Sequence(
            series.stream()
                .<Value>map(
                    metric ->
                        Fields.create()
                            .put("name", metric.name())
                            .put("thinned", Value.of(metric.thinned()))
                            .putList(
                                "points",
                                metric.points(),
                                point ->
                                    placed(Fields.create(), point.step(), point.epoch())
                                        .put("value", ProgressFormat.figure(point.value()))
                                        .toValue())
                            .toValue())
                .toList()));
  }

  /**
   * Writes one row on one line, so that a long table can be written row by row.
   *
   * @since 0.2.0
   */
  public static String metricRow(MetricRow row) {
    Fields fields =
        placed(Fields.create().put("job_id", row.jobId().value()), row.step(), row.epoch());
    return JsonText.writeLine(
        ProgressFormat.put(fields, Optional.empty(), row.metrics()).toValue());
  }

  private static Fields placed(Fields fields, OptionalLong step, OptionalInt epoch) {
    return fields
        .put("step", ProgressFormat.orNull(step))
        .put("epoch", ProgressFormat.orNull(epoch));
  }

  /**
   * Writes the pools. A count that is not known is {@code null}.
   *
   * @since 0.2.0
   */
  public static String gpus(List<GpuPool> pools) {
    return list(
        pools,
        pool ->
            Fields.create()
                .put("type", pool.type())
                .put("resource", pool.resource())
                .put("total", pool.total())
                .put("free", ProgressFormat.orNull(pool.free()))
                .put("nodes", pool.nodes())
                .put(
                    "largest_job",
                    pool.largestJob()
                        .<Value>map(
                            size ->
                                Fields.create()
                                    .put("num_nodes", size.numNodes())
                                    .put("gpu_count", size.gpuCount())
                                    .toValue())
                        .orElse(Value.ofNull()))
                .toValue());
  }

  /**
   * Writes what each deletion removes, and what it leaves.
   *
   * @since 0.2.0
   */
  public static String deletions(List<Deletion> deletions) {
    return list(deletions, Json::encode);
  }

  /**
   * As {@link #deletions}, for one.
   *
   * @since 0.2.0
   */
  public static String deletion(Deletion deletion) {
    return JsonText.write(encode(deletion));
  }

  private static Value encode(Deletion deletion) {
    return Fields.create()
        .put("job_id", deletion.status().jobId().value())
        .put(
            "results_dir",
            deletion
                .folder()
                .<Value>map(folder -> Value.of(folder.toString()))
                .orElse(Value.ofNull()))
        .put("files", deletion.files())
        .put("bytes", deletion.bytes())
        .putList("kept", deletion.kept(), place -> Value.of(place.toString()))
        .toValue();
  }

  public static String actions(List<ActionInfo> actions) {
    return list(actions, Json::encode);
  }

  public static String action(ActionInfo action) {
    return JsonText.write(encode(action));
  }

  private static Value encode(ActionInfo action) {
    return Fields.create()
        .put("name", action.name())
        .put("skill", action.skill().map(Value::of).orElse(Value.ofNull()))
        .put("image", action.image().map(Value::of).orElse(Value.ofNull()))
        .put("command", action.command())
        .put("required_inputs", Value.ofTexts(action.requiredInputs()))
        .put("optional_inputs", Value.ofTexts(action.optionalInputs()))
        .put("outputs", Value.ofTexts(action.outputs()))
        .put("from_parent", Value.ofTexts(action.fromParent()))
        .put("shorthands", Value.ofTexts(action.shorthands()))
        .put("credentials", Value.ofTexts(action.credentials()))
        .toValue();
  }

  /** Writes the analysis, or the JSON value {@code null} if there is none. */
  public static String failureAnalysis(Optional<FailureAnalysis> analysis) {
    return JsonText.write(analysis.map(AnalysisFormat::encode).orElse(Value.ofNull()));
  }

  public static String checks(List<Check> checks) {
    return list(
        checks,
        check ->
            Fields.create()
                .put("name", check.name())
                .put("status", check.level().name())
                .put("message", check.message())
                .put("fix", check.fix())
                .toValue());
  }

  public static String results(List<Result> results) {
    return list(results, StatusFormat::encode);
  }

  private static <T> String list(List<T> items, Function<T, Value> encoder) {
    return JsonText.write(new Value.Sequence(items.stream().map(encoder).toList()));
  }
}
