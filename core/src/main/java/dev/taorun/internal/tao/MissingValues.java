package dev.taorun.internal.tao;

import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the keys of a spec that still need a value. A model's actions share their templates, so a
 * placeholder counts only in the parts of the spec that this action reads.
 *
 * @param template what the spec started from
 * @param filledLater the keys that taorun fills itself, such as those of outputs
 */
record MissingValues(Action action, Value template, Set<String> filledLater) {
  private static final Set<String> SECTIONS_OF_ALL_ACTIONS = Set.of("", "dataset", "model");

  List<String> in(Value.Mapping spec) {
    Stream<String> emptyInputs =
        action.inputs().stream()
            .filter(Action.Input::required)
            .map(Action.Input::key)
            .filter(key -> Placeholders.isUnset(SpecTree.get(spec, key)));
    Stream<String> placeholders =
        SpecTree.texts(spec).entrySet().stream()
            .filter(
                entry ->
                    isReadMark(entry.getKey(), entry.getValue())
                        || isReadDescription(entry.getKey(), entry.getValue()))
            .map(Map.Entry::getKey);
    List<String> keys =
        Stream.concat(emptyInputs, placeholders)
            .filter(key -> !filledLater.contains(key))
            .distinct()
            .toList();
    // If a whole list is reported as missing, its items are not reported as well.
    Set<String> all = Set.copyOf(keys);
    return keys.stream().filter(key -> SpecKeys.listsAround(key).noneMatch(all::contains)).toList();
  }

  private boolean isReadMark(String key, String text) {
    String parent = SpecKeys.parentOf(key);
    return Placeholders.isMandatoryMark(text)
        && (parent.isEmpty() || SpecKeys.sectionsOf(action.command()).contains(parent))
        && action.inputAt(key).isEmpty()
        && !action.fromParent().containsKey(key)
        && !isUnusedModel(key);
  }

  /**
   * Whether this is a {@code checkpoint} key that the action does not read. For example, an action
   * that runs an engine shares its section with one that loads a checkpoint.
   */
  private boolean isUnusedModel(String key) {
    return SpecKeys.nameOf(key).equals("checkpoint")
        && action.fromParent().keySet().stream()
            .anyMatch(used -> SpecKeys.parentOf(used).equals(SpecKeys.parentOf(key)));
  }

  private boolean isReadDescription(String key, String text) {
    // A word in angle brackets, such as <image>, may also be a language model's token that the user
    // wrote on purpose.
    return Placeholders.isDescription(text)
        && isRead(SpecKeys.sectionOf(key))
        && (action.inputAt(key).isPresent()
            || SpecTree.text(template, key).equals(Optional.of(text))
            || text.matches("<\\w+ [\\w ]+>.*"));
  }

  private boolean isRead(String section) {
    return SECTIONS_OF_ALL_ACTIONS.contains(section)
        || SpecKeys.sectionsOf(action.command()).contains(section)
        || action.inputs().stream()
            .anyMatch(input -> SpecKeys.sectionOf(input.key()).equals(section));
  }
}
