package dev.taorun.kubeflow;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One entry of a Kubeflow job's replica specs, such as its {@code Worker}s. */
record Role(Field spec, int replicas) {
  /** Finds a role that has pods. The operators ignore the case of its name. */
  static Optional<Role> find(Field specs, String name) {
    List<Field> matches =
        specs.entries().stream().filter(role -> role.key().equalsIgnoreCase(name)).toList();
    if (matches.size() > 1) {
      throw specs.fatal("has '" + name + "' twice; keep one of them");
    }
    for (Field spec : matches) {
      int replicas = spec.get("replicas").count().orElse(1);
      if (replicas > 0) {
        return Optional.of(new Role(spec, replicas));
      }
      spec.drop("it has no replicas");
    }
    return Optional.empty();
  }

  /** Refuses any other role, since a job without its pods would not be the same job. */
  static void requireOnly(Field specs, String... names) {
    specs.entries().stream()
        .filter(role -> Stream.of(names).noneMatch(role.key()::equalsIgnoreCase))
        .forEach(role -> role.refuse("is not one of " + String.join(", ", names)));
  }

  static int replicasOf(Optional<Role> role) {
    return role.map(Role::replicas).orElse(0);
  }

  Pod pod() {
    return Pod.of(spec.get("template"));
  }

  void requireSingle() {
    if (replicas > 1) {
      spec.get("replicas").refuse("must be 1");
    }
  }

  /** Says what becomes of restarts, also where they were only the operator's default. */
  void noteRestarts(String defaultPolicy) {
    RunPolicy.noteRestarts(spec.get("restartPolicy"), defaultPolicy);
    spec.get("template").get("spec").get("restartPolicy").drop("the operator ignored it too");
  }
}
