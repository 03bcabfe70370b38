package dev.taorun.internal.history;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.LogLine;
import dev.taorun.model.Reason;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;

/** The JSON form of a failure analysis. Public replies and the history both use it. */
public final class AnalysisFormat {
  private AnalysisFormat() {}

  public static Value encode(FailureAnalysis analysis) {
    return Fields.create()
        .put("err_class", analysis.errorClass().name())
        .put("suggestion", analysis.suggestion())
        .putList(
            "job_failure_by_node_event",
            analysis.events(),
            event ->
                Fields.create()
                    .put("node_event_name", event.code())
                    .put("message", event.message())
                    .toValue())
        .put(
            "root_cause_rank",
            analysis.rootCauseRank().isPresent()
                ? Value.of(analysis.rootCauseRank().getAsInt())
                : Value.ofNull())
        .putList(
            "evidence",
            analysis.evidence(),
            line -> Fields.create().put("rank", line.rank()).put("line", line.text()).toValue())
        .toValue();
  }

  public static FailureAnalysis decode(Value value) {
    Fields fields = Fields.of(value);
    FailureAnalysis.Builder analysis =
        FailureAnalysis.builder(
            FailureAnalysis.ErrorClass.valueOf(fields.text("err_class")),
            fields.text("suggestion"));
    fields
        .list("job_failure_by_node_event", Fields::of)
        .forEach(
            event ->
                analysis.event(new Reason(event.text("node_event_name"), event.text("message"))));
    fields.find("root_cause_rank").map(Values::integer).ifPresent(analysis::rootCauseRank);
    fields
        .list("evidence", Fields::of)
        .forEach(line -> analysis.evidence(LogLine.of(line.integer("rank"), line.text("line"))));
    return analysis.build();
  }
}
