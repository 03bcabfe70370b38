package dev.taorun.workflow.definition;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a group's file asks for. Each step comes after those that it needs. */
public record Definition(List<Step> steps) {
  static final String STEPS = "steps";

  public static boolean describesGroup(JobFile file) {
    return file.keys().get(STEPS).isPresent() || file.keys().get(SweepReader.KEY).isPresent();
  }

  /** Checks the group's own keys, and leaves those of its jobs to {@link Rehearsal}. */
  public static Definition read(JobFile file) {
    Block top = new Block(file, "", new ArrayList<>());
    List<Step> steps =
        top.has(STEPS)
            ? new PipelineReader(top).read()
            : List.of(
                new Step(
                    "",
                    file.without(SweepReader.KEY).without(STEPS),
                    Optional.of(new SweepReader(top).read()),
                    Set.of(),
                    Optional.empty()));
    if (!top.problems().isEmpty()) {
      throw new InvalidInputException(top.problems().stream().distinct().toList());
    }
    return new Definition(steps);
  }

  public boolean isPipeline() {
    return !steps.get(0).name().isEmpty();
  }

  public Step step(String name) {
    return find(name).orElseThrow();
  }

  /**
   * Refuses a change after which the members of the earlier definition would mean something else.
   */
  public void requireContinues(Definition earlier) {
    for (Step before : earlier.steps) {
      Optional<Step> now = find(before.name());
      boolean continues =
          now.isPresent()
              && before
                  .sweep()
                  .map(was -> now.get().sweep().filter(is -> is.continues(was)).isPresent())
                  .orElse(now.get().sweep().isEmpty());
      if (!continues) {
        throw new InvalidInputException(
            "",
            "A resume cannot remove a step, or change a sweep's parameters, metric or early_stop. Submit a new group.");
      }
    }
  }

  private Optional<Step> find(String name) {
    return steps.stream().filter(step -> step.name().equals(name)).findFirst();
  }
}
