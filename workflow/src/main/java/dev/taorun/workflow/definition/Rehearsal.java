package dev.taorun.workflow.definition;

import dev.taorun.DryRun;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Validates every step, with every listed value and both bounds of each parameter, before any job
 * exists.
 */
public final class Rehearsal {
  private final Taorun taorun;
  private final JobFile file;
  private final Set<Problem> problems = new LinkedHashSet<>();
  private final List<JobSpec> jobs = new ArrayList<>();
  private final Map<String, DryRun> plans = new LinkedHashMap<>();

  /** Known from the first valid job on. */
  private Optional<Location> root = Optional.empty();

  private Rehearsal(Taorun taorun, JobFile file) {
    this.taorun = taorun;
    this.file = file;
  }

  /** Throws {@link InvalidInputException} with the problems of all steps. */
  public static Rehearsal of(Taorun taorun, JobFile file, Definition definition) {
    Rehearsal rehearsal = new Rehearsal(taorun, file);
    definition.steps().forEach(rehearsal::rehearse);
    if (!rehearsal.problems.isEmpty()) {
      throw new InvalidInputException(List.copyOf(rehearsal.problems));
    }
    return rehearsal;
  }

  /** All the jobs that it tried. */
  public List<JobSpec> jobs() {
    return List.copyOf(jobs);
  }

  /** What each step would create. A sweep has the first value of each parameter. */
  public Map<String, DryRun> plans() {
    return Collections.unmodifiableMap(plans);
  }

  private void rehearse(Step step) {
    if (root.isEmpty() && !step.needs().isEmpty()) {
      // All earlier steps were refused, so nothing can stand for their results yet.
      return;
    }
    List<Parameter> parameters = step.sweep().map(Sweep::parameters).orElse(List.of());
    Value.Mapping first =
        step.sweep()
            .map(sweep -> sweep.valuesAt(Collections.nCopies(parameters.size(), 0.0)))
            .orElse(Value.emptyMapping());
    if (isValid(step, first)) {
      for (Parameter parameter : parameters) {
        for (double coordinate : parameter.extremes().subList(1, parameter.extremes().size())) {
          isValid(step, first.with(parameter.key(), parameter.valueAt(coordinate)));
        }
      }
    }
  }

  private boolean isValid(Step step, Value.Mapping parameters) {
    try {
      JobSpec job =
          taorun.load(withStandInParent(step, step.jobWith(parameters, this::standInFolder)));
      root =
          Optional.of(
              taorun
                  .groups()
                  .resultsRootOf(Stream.concat(jobs.stream().limit(1), Stream.of(job)).toList()));
      plans.putIfAbsent(step.name(), taorun.dryRun(job.toBuilder().keepLogs(true).build()));
      jobs.add(job);
      return true;
    } catch (InvalidInputException e) {
      e.problems().forEach(problem -> problems.add(locate(problem, step, parameters)));
      return false;
    }
  }

  private Location standInFolder(String step) {
    return root.orElseThrow(
            () -> new InvalidInputException("", "step:// works only in a file with 'steps'."))
        .resolve("STEP-" + step);
  }

  /** The parent has not run, so a made-up URI takes the place of whatever it will supply. */
  private JobFile withStandInParent(Step step, JobFile job) {
    if (step.parent().isEmpty()
        || !(job.keys().get("action").orElse(null) instanceof Value.Scalar action)) {
      return job;
    }
    List<String> supplied = taorun.action(action.text()).fromParent();
    if (supplied.isEmpty()) {
      throw new InvalidInputException(
          "parent",
          action.text()
              + " takes nothing from a parent; use 'after', or a step:// URI in its spec");
    }
    JobFile filled = job;
    for (String key : supplied) {
      filled =
          filled.with(
              "spec." + key,
              Value.of(standInFolder(step.parent().get()).resolve("model").toString()));
    }
    return filled;
  }

  /**
   * A problem that has no line yet is put down to a parameter, to a key of the step, or else to the
   * step.
   */
  private Problem locate(Problem problem, Step step, Value.Mapping parameters) {
    if (!problem.source().isEmpty()) {
      return problem;
    }
    String own = step.name().isEmpty() ? "" : "steps." + step.name() + ".";
    Optional<String> parameter =
        parameters.entries().keySet().stream()
            .filter(
                key -> !problem.field().isEmpty() && (key + ".").startsWith(problem.field() + "."))
            .findFirst();
    String field = own + parameter.map("sweep.parameters."::concat).orElse(problem.field());
    String source =
        Stream.of(field, "steps." + step.name())
            .map(key -> file.locate(Problem.of(key, "")).source())
            .filter(line -> !line.isEmpty())
            .findFirst()
            .orElse("");
    return new Problem(field.replaceFirst("\\.$", ""), problem.message(), source);
  }
}
