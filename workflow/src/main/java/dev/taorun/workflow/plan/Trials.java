package dev.taorun.workflow.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.taorun.model.JobState;
import dev.taorun.workflow.definition.Parameter;
import dev.taorun.workflow.definition.Sweep;
import dev.taorun.workflow.search.Axis;
import dev.taorun.workflow.search.Tpe;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The trials of one sweep, and the rules by which they start and stop. */
record Trials(String step, Sweep sweep, List<Member> all) {
  /**
   * A sweep is given up after this many failures in a row from its start, or as many as run at
   * once.
   */
  private static final int FEW = 3;

  List<Member> next(long usualSeed) {
    if (whyHopeless().isPresent()) {
      return all.stream()
          .map(trial -> trial.canceled("Canceled, since the sweep has failed"))
          .toList();
    }
    List<Member> next = new ArrayList<>();
    long free = sweep.parallel() - count(Fate::isActive);
    for (Member trial : all) {
      next.add(
          trial.fate() == Fate.WAITING && free-- > 0
              ? trial.in(Fate.LIVE, JobState.PENDING, "Starting")
              : whyPoor(trial)
                  .map(why -> trial.in(Fate.STOPPING, trial.seen().state(), why))
                  .orElse(trial));
    }
    for (; free > 0 && next.size() < sweep.trials(); free--) {
      List<Double> point = new Trials(step, sweep, next).nextPoint(sweep.seed().orElse(usualSeed));
      next.add(Member.of(step, new Trial(next.size() + 1, point, sweep.valuesAt(point))));
    }
    return next;
  }

  private List<Double> nextPoint(long seed) {
    List<Axis> axes = sweep.parameters().stream().map(Parameter::axis).toList();
    // Each trial has a generator of its own, so a random trial does not depend on the order of
    // events.
    RandomGenerator random =
        new SplittableRandom(new SplittableRandom(seed).nextLong() + all.size()).split();
    return switch (sweep.method()) {
      case GRID -> gridPoint(axes, all.size());
      case RANDOM -> axes.stream().map(axis -> axis.draw(random)).toList();
      case TPE ->
          Tpe.next(
              axes,
              pointsOf(ranked().stream().filter(Trials::hasResult)),
              pointsOf(all.stream().filter(trial -> !hasResult(trial)).sorted(byNumber())),
              random);
    };
  }

  /** The last parameter changes fastest. */
  private static List<Double> gridPoint(List<Axis> axes, int index) {
    Deque<Double> point = new ArrayDeque<>();
    int rest = index;
    for (int axis = axes.size() - 1; axis >= 0; axis--) {
      point.addFirst((double) (rest % axes.get(axis).choices()));
      rest /= axes.get(axis).choices();
    }
    return List.copyOf(point);
  }

  private static boolean hasResult(Member trial) {
    return trial.fate() == Fate.COMPLETE || trial.fate() == Fate.STOPPED;
  }

  private static List<List<Double>> pointsOf(Stream<Member> trials) {
    return trials.map(trial -> trial.trial().orElseThrow().point()).toList();
  }

  /**
   * Successive halving: a trial goes on only while it is in the best share of those that have come
   * as far.
   */
  private Optional<String> whyPoor(Member trial) {
    if (trial.fate() != Fate.LIVE || sweep.halving().isEmpty()) {
      return Optional.empty();
    }
    if (trial.score().diverged()) {
      return Optional.of(Member.whyNoValue(trial.score()));
    }
    int rung = trial.score().rungs().size() - 1;
    if (rung < 0) {
      return Optional.empty();
    }
    Sweep.Halving halving = sweep.halving().get();
    double own = trial.score().rungs().get(rung);
    List<Double> rivals =
        all.stream()
            .filter(Trials::mayCount)
            .map(rival -> rival.score().rungs())
            .filter(rungs -> rungs.size() > rung)
            .map(rungs -> rungs.get(rung))
            .toList();
    long better =
        rivals.stream().filter(value -> sweep.objective().order().compare(value, own) < 0).count();
    return rivals.size() >= halving.factor() && better * halving.factor() >= rivals.size()
        ? Optional.of(
            "Stopped early: %d of %d trials were better after epoch %d"
                .formatted(better, rivals.size(), Score.epochsOfRung(rung, halving)))
        : Optional.empty();
  }

  /** A trial that can no longer be the best must not get others stopped. */
  private static boolean mayCount(Member trial) {
    return trial.score().value().isPresent()
        && trial.fate() != Fate.FAILED
        && trial.fate() != Fate.CANCELED;
  }

  private Optional<String> whyHopeless() {
    if (all.stream().anyMatch(trial -> trial.fate() == Fate.COMPLETE)) {
      return Optional.empty();
    }
    List<Member> failed =
        all.stream().filter(trial -> trial.fate() == Fate.FAILED).sorted(byNumber()).toList();
    Optional<Member> silent =
        failed.stream()
            .filter(
                trial -> trial.seen().state() == JobState.COMPLETE && trial.score().lacksMetric())
            .findFirst();
    if (silent.isPresent() && all.stream().allMatch(trial -> trial.score().lacksMetric())) {
      List<String> names =
          all.stream()
              .flatMap(trial -> trial.score().otherNames().stream())
              .distinct()
              .sorted()
              .toList();
      return Optional.of(
          "No trial reports the metric '%s'. %s"
              .formatted(
                  sweep.objective().metric(),
                  names.isEmpty()
                      ? "They report none at all; see docs/metrics.md for the ways to report one"
                      : "They report " + String.join(", ", names)));
    }
    int few = Math.min(sweep.trials(), Math.max(FEW, sweep.parallel()));
    boolean firstAllFailed =
        failed.size() >= few
            && (numberOf(failed.get(few - 1)) == few || all.stream().noneMatch(Trials::mayCount));
    return firstAllFailed
        ? Optional.of(
            "The first trials all failed. Trial %d: %s"
                .formatted(numberOf(failed.get(0)), failed.get(0).seen().message()))
        : Optional.empty();
  }

  /**
   * The best first. Those with a value come before those without, and a stopped one after those
   * that went on.
   */
  List<Member> ranked() {
    Comparator<Member> byValue =
        comparing(trial -> trial.score().value().orElse(0.0), sweep.objective().order());
    return all.stream()
        .sorted(
            comparing((Member trial) -> !mayCount(trial))
                .thenComparing(
                    trial -> trial.fate() == Fate.STOPPED || trial.fate() == Fate.STOPPING)
                .thenComparing(byValue)
                .thenComparing(byNumber()))
        .toList();
  }

  Outcome outcome() {
    Optional<Member> best =
        ranked().stream().filter(trial -> trial.fate() == Fate.COMPLETE).findFirst();
    Optional<String> hopeless = whyHopeless();
    boolean allEnded = count(Fate::isOver) == all.size();
    if (!allEnded || (hopeless.isEmpty() && all.size() < sweep.trials())) {
      return new Outcome(
          Outcome.Kind.OPEN,
          "%d of %d trials have ended, and %d are under way%s"
              .formatted(count(Fate::isOver), sweep.trials(), count(Fate::isActive), praise(best)),
          best);
    }
    if (best.isEmpty()) {
      return new Outcome(
          Outcome.Kind.FAILED,
          hopeless.orElse(
              "No trial completed with a value. Trial %d: %s"
                  .formatted(numberOf(all.get(0)), all.get(0).seen().message())),
          best);
    }
    String tally =
        "Of %d trials, %d completed, %d were stopped early and %d failed"
            .formatted(
                all.size(),
                count(Fate.COMPLETE::equals),
                count(Fate.STOPPED::equals),
                count(Fate.FAILED::equals));
    return new Outcome(Outcome.Kind.COMPLETE, tally + praise(best), best);
  }

  private String praise(Optional<Member> best) {
    return best.map(
            trial ->
                ". The best is trial %d, with %s %s"
                    .formatted(
                        numberOf(trial),
                        sweep.objective().metric(),
                        BigDecimal.valueOf(trial.score().value().orElseThrow())
                            .round(new MathContext(4))
                            .stripTrailingZeros()
                            .toPlainString()))
        .orElse("");
  }

  private long count(Predicate<Fate> test) {
    return all.stream().map(Member::fate).filter(test).count();
  }

  private static Comparator<Member> byNumber() {
    return comparingInt(Trials::numberOf);
  }

  private static int numberOf(Member trial) {
    return trial.trial().orElseThrow().number();
  }
}
