package dev.taorun.workflow.definition;

import dev.taorun.model.Value;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code sweep} block of a file.
 *
 * @param seed empty if the group's id is to give one
 */
public record Sweep(
    Method method,
    int trials,
    int parallel,
    Objective objective,
    Optional<Halving> halving,
    Optional<Long> seed,
    List<Parameter> parameters) {
  /** How the trials' parameters are chosen. */
  public enum Method {
    GRID,
    RANDOM,
    TPE
  }

  /** The metric that ranks the trials. */
  public record Objective(String metric, boolean maximize) {
    /** Puts the better of two values first. */
    public Comparator<Double> order() {
      return maximize ? Comparator.reverseOrder() : Comparator.naturalOrder();
    }
  }

  /**
   * Trials are compared after {@code minEpochs}, and again each time that the epochs have grown by
   * the factor.
   */
  public record Halving(int minEpochs, int factor) {}

  public Value.Mapping valuesAt(List<Double> point) {
    Map<String, Value> values = new LinkedHashMap<>();
    for (int index = 0; index < parameters.size(); index++) {
      values.put(parameters.get(index).key(), parameters.get(index).valueAt(point.get(index)));
    }
    return new Value.Mapping(values);
  }

  /** Whether the trials of the other sweep can be counted among this one's. */
  boolean continues(Sweep other) {
    return objective.equals(other.objective)
        && parameters.equals(other.parameters)
        && halving.equals(other.halving)
        && (method == Method.GRID) == (other.method == Method.GRID);
  }
}
