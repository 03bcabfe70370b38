package dev.taorun.workflow.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.JobFile;
import dev.taorun.model.JobState;
import dev.taorun.model.MetricSeries;
import dev.taorun.model.Value;
import dev.taorun.workflow.definition.Definition;
import dev.taorun.workflow.definition.Step;
import dev.taorun.workflow.definition.Sweep;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
  private static final String SWEEP =
      "metric: {name: loss, goal: min}, parameters: {a: [1, 2, 3, 4, 5], b: [x, y, z, w]}";

  private static Planner planner(String yaml) {
    return new Planner(Definition.read(JobFile.parseYaml(yaml)), 7);
  }

  private static Planner sweep(String keys) {
    return planner("sweep: {%s, %s}".formatted(SWEEP, keys));
  }

  @Test
  void aSweepHasNoMemberUntilItsFirstTrial() {
    Planner planner = sweep("trials: 2");
    assertThat(planner.start(List.of()).members()).isEmpty();
    assertThat(planner.next(List.of()).members()).extracting(Member::name).contains("1");
  }

  private static Sighting sighting(
      Planner planner, Member member, JobState state, String metric, double... values) {
    List<MetricSeries.Point> points =
        IntStream.range(0, values.length)
            .mapToObj(
                epoch ->
                    new MetricSeries.Point(
                        OptionalLong.empty(), OptionalInt.of(epoch), values[epoch]))
            .toList();
    Score score =
        planner
            .definition()
            .step(member.step())
            .sweep()
            .map(own -> member.score().after(List.of(new MetricSeries(metric, points, false)), own))
            .orElse(Score.NONE);
    return new Sighting(state, "It says " + state, Map.of(), score);
  }

  private static Standing after(
      Planner planner, Standing standing, String name, JobState state, double... losses) {
    return planner.next(
        standing
            .with(
                name,
                member -> {
                  Sighting seen = sighting(planner, member, state, "loss", losses);
                  return state.hasEnded() ? member.ended(seen) : member.running(seen);
                })
            .members());
  }

  private static Map<String, Fate> fates(Standing standing) {
    return standing.members().stream().collect(toMap(Member::name, Member::fate));
  }

  @Test
  void ofThreeTrialsAtARungOnlyTheBestGoesOnAndAStoppedOneKeepsItsSlotUntilItHasEnded() {
    Planner planner = sweep("parallel: 3, early_stop: {min_epochs: 2, factor: 3}");
    Standing standing = planner.next(List.of());
    standing = after(planner, standing, "1", JobState.RUNNING, 9, 5);
    standing = after(planner, standing, "2", JobState.RUNNING, 1, 8);
    standing = after(planner, standing, "3", JobState.RUNNING, 7);
    assertThat(fates(standing).values()).containsOnly(Fate.LIVE);

    standing = after(planner, standing, "3", JobState.RUNNING, 7, 6);
    assertThat(fates(standing))
        .isEqualTo(Map.of("1", Fate.STOPPING, "2", Fate.LIVE, "3", Fate.STOPPING));
    assertThat(fates(after(planner, standing, "1", JobState.CANCELED)))
        .containsEntry("1", Fate.STOPPED)
        .containsEntry("4", Fate.LIVE);
  }

  @Test
  void aNanOrFailedTrialIsNeverTheBest() {
    Planner planner = sweep("trials: 3, method: grid");
    Standing standing =
        after(planner, planner.next(List.of()), "1", JobState.COMPLETE, 1, Double.NaN);
    standing = after(planner, standing, "2", JobState.ERROR, 2);
    standing = after(planner, standing, "3", JobState.COMPLETE, 3, 4);

    assertThat(standing.state()).isEqualTo(JobState.COMPLETE);
    assertThat(standing.message()).endsWith("2 failed. The best is trial 3, with loss 3");
  }

  @Test
  void whenTheFirstFewFailTheSweepStopsWithTheirReason() {
    Planner planner = sweep("parallel: 1");
    Standing standing = planner.next(List.of());
    for (String trial : List.of("1", "2", "3")) {
      standing = after(planner, standing, trial, JobState.ERROR);
    }

    assertThat(standing.state()).isEqualTo(JobState.ERROR);
    assertThat(standing.members()).hasSize(3);
    assertThat(standing.message()).isEqualTo("The first trials all failed. Trial 1: It says Error");
  }

  @Test
  void aMetricThatNoTrialReportsEndsTheSweepAndListsTheOthers() {
    Planner planner = sweep("parallel: 2");
    Standing standing =
        planner.next(
            planner
                .next(List.of())
                .with(
                    "1",
                    trial ->
                        trial.ended(sighting(planner, trial, JobState.COMPLETE, "val_loss", 1)))
                .members());
    assertThat(fates(standing)).isEqualTo(Map.of("1", Fate.FAILED, "2", Fate.CANCELING));

    assertThat(after(planner, standing, "2", JobState.CANCELED).message())
        .isEqualTo("No trial reports the metric 'loss'. They report val_loss");
  }

  @Test
  void aFailureSkipsOnlyWhatNeedsItAndAResumeRepeatsOnlyThat() {
    Planner planner = planner("steps: {a: {}, b: {after: a}, c: {after: a}, d: {after: b}}");
    Standing standing = after(planner, planner.next(List.of()), "a", JobState.COMPLETE);
    standing =
        after(planner, after(planner, standing, "b", JobState.ERROR), "c", JobState.COMPLETE);
    assertThat(standing.state()).isEqualTo(JobState.ERROR);
    assertThat(fates(standing)).containsEntry("d", Fate.SKIPPED);

    Standing resumed = planner.next(planner.reopened(standing.members(), member -> true).members());
    assertThat(fates(resumed))
        .isEqualTo(
            Map.of("a", Fate.COMPLETE, "b-r2", Fate.LIVE, "c", Fate.COMPLETE, "d", Fate.WAITING));
    assertThat(resumed.active().get(0).resumesFrom()).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"grid", "random"})
  void theTrialsDependOnlyOnTheSeed(String method) {
    Function<String, Map<String, Value.Mapping>> trials =
        keys ->
            sweep("trials: 20, method: %s, %s".formatted(method, keys))
                .next(List.of())
                .members()
                .stream()
                .collect(toMap(Member::name, member -> member.trial().orElseThrow().parameters()));

    assertThat(trials.apply("seed: 1, parallel: 20"))
        .containsAllEntriesOf(trials.apply("seed: 1, parallel: 5"));
    if (method.equals("grid")) {
      assertThat(trials.apply("parallel: 20").values()).hasSize(20).doesNotHaveDuplicates();
    } else {
      assertThat(trials.apply("seed: 2, parallel: 20"))
          .isNotEqualTo(trials.apply("seed: 1, parallel: 20"));
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 150);
  }

  /** Random pipelines meet random reports, failures, cancels and resumes. */
  @ParameterizedTest
  @MethodSource("seeds")
  void everyHistoryEndsAndBreaksNoRule(int seed) {
    Random random = new Random(seed);
    Planner planner = planner(randomPipeline(random));
    Standing standing = planner.next(List.of());
    Set<String> ended = new HashSet<>();
    for (int event = 0, resumes = 0; !standing.state().hasEnded(); event++) {
      assertThat(event).isLessThan(2000);
      checkRules(planner, standing, ended);
      List<Member> active = standing.active();
      standing =
          planner.next(
              standing
                  .with(
                      active.get(random.nextInt(active.size())).name(),
                      member -> randomChange(planner, member, random))
                  .members());
      if (resumes < 2
          && (standing.state() == JobState.ERROR
              || (!standing.state().hasEnded() && random.nextInt(40) == 0))) {
        resumes++;
        List<Member> stopped =
            standing.canceled().members().stream()
                .map(
                    member ->
                        member.fate().isActive()
                            ? member.ended(member.seen().saying(JobState.CANCELED, ""))
                            : member)
                .toList();
        List<Member> complete =
            stopped.stream().filter(member -> member.fate() == Fate.COMPLETE).toList();
        standing = planner.next(planner.reopened(stopped, member -> true).members());
        assertThat(standing.members()).containsAll(complete);
      }
    }
    assertThat(standing.members()).allMatch(member -> member.fate().isOver());
  }

  private static void checkRules(Planner planner, Standing standing, Set<String> ended) {
    assertThat(standing.active()).as("something must be running").isNotEmpty();
    assertThat(standing.members()).extracting(Member::name).doesNotHaveDuplicates();
    assertThat(standing.active())
        .as("no job starts twice")
        .noneMatch(member -> ended.contains(member.name()));
    standing.members().stream()
        .filter(member -> member.fate().isOver() && member.fate() != Fate.SKIPPED)
        .forEach(member -> ended.add(member.name()));
    for (Step step : planner.definition().steps()) {
      List<Member> own =
          standing.active().stream().filter(member -> member.step().equals(step.name())).toList();
      assertThat(own).hasSizeLessThanOrEqualTo(step.sweep().map(Sweep::parallel).orElse(1));
      if (!own.isEmpty()) {
        step.needs()
            .forEach(
                needed ->
                    assertThat(planner.resultOf(needed, standing.members()).fate())
                        .isEqualTo(Fate.COMPLETE));
        assertThat(standing.active()).noneMatch(member -> step.needs().contains(member.step()));
      }
    }
  }

  private static String randomPipeline(Random random) {
    return IntStream.range(0, 1 + random.nextInt(5))
        .mapToObj(
            step ->
                "s%d: {after: %s%s}"
                    .formatted(
                        step,
                        IntStream.range(0, step)
                            .filter(unused -> random.nextBoolean())
                            .mapToObj(earlier -> "s" + earlier)
                            .toList(),
                        random.nextBoolean()
                            ? ""
                            : ", sweep: {%s, trials: %d, parallel: %d, early_stop: {factor: 2}}"
                                .formatted(SWEEP, 1 + random.nextInt(14), 1 + random.nextInt(4))))
        .collect(joining(", ", "steps: {", "}"));
  }

  private static Member randomChange(Planner planner, Member member, Random random) {
    JobState state =
        List.of(
                JobState.RUNNING,
                JobState.RUNNING,
                JobState.COMPLETE,
                JobState.COMPLETE,
                JobState.COMPLETE,
                JobState.ERROR,
                JobState.CANCELED)
            .get(random.nextInt(7));
    Sighting seen =
        sighting(
            planner,
            member,
            state,
            "loss",
            random
                .doubles(random.nextInt(6))
                .map(loss -> loss < 0.05 ? Double.NaN : loss)
                .toArray());
    return state.hasEnded() ? member.ended(seen) : member.running(seen);
  }
}
