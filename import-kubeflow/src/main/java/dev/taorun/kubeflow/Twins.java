package dev.taorun.kubeflow;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the pod of a role with the pod that all ranks will have. What they share is settled,
 * since it is carried over or reported once for both.
 *
 * @param ignored the keys, at the top of the pod or its container, that the caller deals with
 * @param harmless those in which a difference is only worth a note
 * @param mayLack whether the pod may lack what the kept one has
 */
record Twins(Set<String> ignored, Set<String> harmless, boolean mayLack) {
  /** Settings that change nothing about how the program runs. */
  static final Set<String> INCIDENTAL =
      Set.of("ports", "imagePullPolicy", "livenessProbe", "readinessProbe", "startupProbe");

  private static final Set<String> NEVER_COMPARED = Set.of("containers", "name", "restartPolicy");

  /** Compares two roles that run the same program. */
  static final Twins PEERS = new Twins(Set.of(), INCIDENTAL, false);

  void compare(Pod pod, Pod kept) {
    compareWithin(pod.metadata(), kept.metadata(), true);
    compareSettings(pod.spec(), kept.spec());
    compareSettings(pod.container(), kept.container());
    pod.container().get("name").settle();
  }

  private void compareSettings(Field settings, Field kept) {
    keysOf(settings, kept)
        .filter(key -> !NEVER_COMPARED.contains(key) && !ignored.contains(key))
        .forEach(key -> compareWithin(settings.get(key), kept.get(key), harmless.contains(key)));
  }

  private void compareWithin(Field field, Field kept, boolean mayDiffer) {
    if (field.isSameAs(kept) || (mayLack && !field.isPresent())) {
      field.settle();
    } else if (field.isMapping() && kept.isMapping()) {
      keysOf(field, kept).forEach(key -> compareWithin(field.get(key), kept.get(key), mayDiffer));
    } else if (field.isList() && kept.isList() && field.items().size() == kept.items().size()) {
      List<Field> items = field.items();
      List<Field> keptItems = kept.items();
      IntStream.range(0, items.size())
          .forEach(i -> compareWithin(items.get(i), keptItems.get(i), mayDiffer));
    } else if (mayLack && field.isList() && kept.isList() && isSubset(field, kept)) {
      field.settle();
    } else {
      reportDifference(field, kept, mayDiffer);
    }
  }

  private static void reportDifference(Field field, Field kept, boolean mayDiffer) {
    if (!mayDiffer) {
      field.refuse(
          "differs from %s, but all ranks have the same pod. Make them equal; a command can tell the ranks apart by $TAORUN_RANK"
              .formatted(kept.path()));
    } else if (field.isPresent()) {
      field.drop("all ranks have the workers' pod");
    } else {
      kept.note("now applies to all ranks");
    }
  }

  private static boolean isSubset(Field list, Field of) {
    return list.items().stream().allMatch(item -> of.items().stream().anyMatch(item::isSameAs));
  }

  private static Stream<String> keysOf(Field one, Field other) {
    return Stream.of(one, other)
        .flatMap(field -> field.entries().stream())
        .map(Field::key)
        .distinct();
  }
}
