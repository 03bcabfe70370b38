package dev.taorun;

import dev.taorun.internal.history.AnalysisFormat;
import dev.taorun.internal.protocol.MetricsHistory;
import dev.taorun.internal.protocol.StatusFormat;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.ActionInfo;
import dev.taorun.model.Check;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.JobStatus;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Optional;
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
