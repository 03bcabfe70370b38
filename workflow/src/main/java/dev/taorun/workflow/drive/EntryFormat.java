package dev.taorun.workflow.drive;

import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import dev.taorun.workflow.plan.Fate;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Score;
import dev.taorun.workflow.plan.Sighting;
import dev.taorun.workflow.plan.Standing;
import dev.taorun.workflow.plan.Trial;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The stored form of an {@link Entry}, which every later release must read. */
public final class EntryFormat {
  private EntryFormat() {}

  static Value encode(Entry entry) {
    Standing standing = entry.standing();
    return Value.emptyMapping()
        .with("status", Value.of(standing.state().toString()))
        .with("message", Value.of(standing.message()))
        .with("best", textOrNull(standing.best()))
        .with("promised_at", textOrNull(entry.promisedAt()))
        .with("finished_at", textOrNull(entry.finishedAt()))
        .with("members", listOf(standing.members(), EntryFormat::encode));
  }

  private static Value encode(Member member) {
    Sighting seen = member.seen();
    Score score = seen.score();
    return Value.emptyMapping()
        .with("step", Value.of(member.step()))
        .with("trial", member.trial().map(EntryFormat::encode).orElse(Value.ofNull()))
        .with("run", Value.of(member.run()))
        .with("resumes_from", listOf(member.resumesFrom(), run -> Value.of(run.longValue())))
        .with("fate", Value.of(member.fate().name()))
        .with("status", Value.of(seen.state().toString()))
        .with("message", Value.of(seen.message()))
        .with("metrics", figures(seen.metrics()))
        .with("best", figure(score.best().orElse(Double.NaN)))
        .with("rungs", listOf(score.rungs(), EntryFormat::figure))
        .with("diverged", Value.of(score.diverged()))
        .with("other_names", Value.ofTexts(score.otherNames()));
  }

  private static Value encode(Trial trial) {
    return Value.emptyMapping()
        .with("number", Value.of(trial.number()))
        .with("point", listOf(trial.point(), EntryFormat::figure))
        .with("parameters", trial.parameters());
  }

  /** JSON has no NaN, so that is written as null. */
  public static Value figure(double number) {
    return Double.isFinite(number)
        ? new Value.Scalar(Double.toString(number), Value.Type.NUMBER)
        : Value.ofNull();
  }

  public static Value figures(Map<String, Double> metrics) {
    Map<String, Value> figures = new LinkedHashMap<>();
    metrics.forEach((name, number) -> figures.put(name, figure(number)));
    return new Value.Mapping(figures);
  }

  static Entry decode(Value stored, JobId group) {
    try {
      Value.Mapping keys = Values.mapping(stored);
      Standing standing =
          new Standing(
              stateIn(keys),
              text(keys, "message"),
              list(keys, "members", EntryFormat::decodeMember),
              keys.get("best").map(Values::text));
      return new Entry(
          standing,
          keys.get("promised_at").map(Values::text).map(Instant::parse),
          keys.get("finished_at").map(Values::text).map(Instant::parse));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new TaorunException(
          "The stored state of "
              + group
              + " is damaged ("
              + e.getMessage()
              + "). Its jobs are still listed by 'taorun list'.",
          e);
    }
  }

  private static Member decodeMember(Value stored) {
    Value.Mapping keys = Values.mapping(stored);
    Map<String, Double> metrics = new LinkedHashMap<>();
    Values.mapping(get(keys, "metrics"))
        .entries()
        .forEach((name, number) -> metrics.put(name, numberOf(number)));
    Score score =
        new Score(
            keys.get("best").map(EntryFormat::numberOf),
            list(keys, "rungs", EntryFormat::numberOf),
            Values.flag(get(keys, "diverged")),
            list(keys, "other_names", Values::text));
    Optional<Trial> trial =
        keys.get("trial")
            .map(Values::mapping)
            .map(
                own ->
                    new Trial(
                        Values.integer(get(own, "number")),
                        list(own, "point", EntryFormat::numberOf),
                        Values.mapping(get(own, "parameters"))));
    return new Member(
        text(keys, "step"),
        trial,
        Values.integer(get(keys, "run")),
        list(keys, "resumes_from", Values::integer),
        Fate.valueOf(text(keys, "fate")),
        new Sighting(stateIn(keys), text(keys, "message"), metrics, score));
  }

  private static JobState stateIn(Value.Mapping keys) {
    return JobState.named(text(keys, "status"))
        .orElseThrow(() -> new IllegalArgumentException("'status' is not a status"));
  }

  private static double numberOf(Value value) {
    return value.isNull() ? Double.NaN : Double.parseDouble(Values.text(value));
  }

  private static Value get(Value.Mapping keys, String key) {
    return keys.get(key)
        .orElseThrow(() -> new IllegalArgumentException("'" + key + "' is missing"));
  }

  private static String text(Value.Mapping keys, String key) {
    return Values.text(get(keys, key));
  }

  private static <T> List<T> list(Value.Mapping keys, String key, Function<Value, T> decoder) {
    return Values.items(get(keys, key)).stream().map(decoder).toList();
  }

  private static <T> Value listOf(List<T> items, Function<T, Value> encoder) {
    return new Value.Sequence(items.stream().map(encoder).toList());
  }

  private static Value textOrNull(Optional<?> text) {
    return text.<Value>map(present -> Value.of(present.toString())).orElse(Value.ofNull());
  }
}
