package dev.taorun.kubeflow;

import java.util.List;
import java.util.Set;

/**
 * How the variables that an operator set are provided without it.
 *
 * @param provided those that the command still gets. They override the manifest's own, as they did
 * @param reserved those that only taorun's launcher sets, so that {@code env_vars} cannot hold them
 * @param exports lines of bash that provide what the launcher does not
 */
record OperatorVariables(Set<String> provided, Set<String> reserved, List<String> exports) {
  static final OperatorVariables NONE = of();

  static OperatorVariables of(String... provided) {
    return new OperatorVariables(Set.of(provided), Set.of(), List.of());
  }
}
