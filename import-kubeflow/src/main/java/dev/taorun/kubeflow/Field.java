package dev.taorun.kubeflow;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A place in a manifest, which may be empty. It remembers whether it has been <em>settled</em>:
 * taken for the job file, or reported to the user. A last {@link #drop} on the root names all the
 * rest, so that a field which no converter knows cannot vanish silently.
 */
final class Field {
  private final String path;
  private final String key;
  private final Value value;
  private final Report report;
  private final Map<String, Field> children = new LinkedHashMap<>();
  private boolean settled;

  private Field(String path, String key, Value value, Report report) {
    this.path = path;
    this.key = key;
    this.value = value;
    this.report = report;
    if (value instanceof Value.Mapping mapping) {
      mapping.entries().forEach((name, entry) -> children.put(name, child(name, entry)));
    } else if (value instanceof Value.Sequence sequence) {
      for (Value item : sequence.items()) {
        String index = "[" + children.size() + "]";
        children.put(index, new Field(path + index, key, item, report));
      }
    }
  }

  static Field root(Value document, Report report) {
    return new Field("", "", document, report);
  }

  private Field child(String name, Value entry) {
    return new Field(path.isEmpty() ? name : path + "." + name, name, entry, report);
  }

  // Looking, which settles nothing.

  String path() {
    return path;
  }

  /** The key of this field, or of the list that it is an item of. */
  String key() {
    return key;
  }

  /** Whether it says anything. To Kubernetes, an empty map or list is mostly the same as none. */
  boolean isPresent() {
    return value instanceof Value.Scalar ? !value.isNull() : !children.isEmpty();
  }

  boolean isMapping() {
    return value instanceof Value.Mapping;
  }

  boolean isList() {
    return value instanceof Value.Sequence;
  }

  Field get(String name) {
    require(isMapping(), "a map of keys");
    Field child = children.get(name);
    return child == null ? child(name, Value.ofNull()) : child;
  }

  List<Field> entries() {
    require(isMapping(), "a map of keys");
    return children.values().stream().filter(child -> !child.value.isNull()).toList();
  }

  List<Field> items() {
    require(isList(), "a list");
    return List.copyOf(children.values());
  }

  boolean hasOnly(String... keys) {
    return entries().stream().map(Field::key).allMatch(List.of(keys)::contains);
  }

  /** The text, or an empty one for anything but a scalar. */
  String peek() {
    return value instanceof Value.Scalar scalar && !scalar.isNull() ? scalar.text() : "";
  }

  boolean isSameAs(Field other) {
    if (value instanceof Value.Scalar && isPresent() && other.isPresent()) {
      return other.value instanceof Value.Scalar && peek().equals(other.peek());
    }
    return value.equals(other.value) || (!isPresent() && !other.isPresent());
  }

  /** This field and all within it. */
  Stream<Field> tree() {
    return Stream.concat(Stream.of(this), children.values().stream().flatMap(Field::tree));
  }

  // Taking, which obliges the caller to carry the value over.

  Optional<String> text() {
    require(value instanceof Value.Scalar, "a single value");
    settle();
    return value.isNull() ? Optional.empty() : Optional.of(peek());
  }

  String requiredText() {
    return text().filter(text -> !text.isEmpty()).orElseThrow(() -> fatal("is required"));
  }

  Optional<Integer> count() {
    if (text().isEmpty()) {
      return Optional.empty();
    }
    String digits = ((Value.Scalar) verbatim()).text();
    require(digits.matches("\\d{1,9}"), "a whole number, 0 or more");
    return Optional.of(Integer.valueOf(digits));
  }

  boolean isTrue() {
    Value flag = verbatim();
    require(flag.equals(Value.of(true)) || flag.equals(Value.of(false)), "true or false");
    return flag.equals(Value.of(true));
  }

  Value verbatim() {
    settle();
    if (value instanceof Value.Scalar scalar) {
      return KubectlYaml.canonical(scalar);
    }
    if (isList()) {
      return new Value.Sequence(items().stream().map(Field::verbatim).toList());
    }
    Map<String, Value> copy = new LinkedHashMap<>();
    entries().forEach(entry -> copy.put(entry.key, entry.verbatim()));
    return new Value.Mapping(copy);
  }

  /** For a field whose meaning the job file has without it. */
  void settle() {
    settled = true;
  }

  // Reporting.

  /** Says how the meaning of this field, or of its default, changes. */
  void note(String change) {
    report.note(path, change);
  }

  /** Reports whatever in this field is not settled yet. */
  void drop(String reason) {
    if (settled || !isPresent()) {
      return;
    }
    if (tree().anyMatch(part -> part.settled)) {
      children.values().forEach(child -> child.drop(reason));
    } else {
      note("not carried over; " + reason);
    }
    settle();
  }

  void refuse(String reasonAndFix) {
    report.refuse(path, reasonAndFix);
  }

  InvalidInputException fatal(String reasonAndFix) {
    return report.fatal(path, reasonAndFix);
  }

  private void require(boolean fits, String shape) {
    if (!fits && !value.isNull()) {
      throw fatal("must be " + shape);
    }
  }
}
