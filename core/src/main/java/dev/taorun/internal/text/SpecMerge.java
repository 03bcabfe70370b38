package dev.taorun.internal.text;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lays changes over a spec. Maps are merged key by key, anything else is replaced, and a key may
 * end in an index, as {@code sources[1]} does. Each map or list is copied at most once, so the time
 * grows only with the size of the changes.
 */
public final class SpecMerge {
  /** An index beyond a list's end pads the list with nulls, which a few short keys could abuse. */
  private static final int MAX_PADDING = 20_000;

  private final String field;
  private final Node root;
  private int padding;

  /** Starts from a spec. Errors are reported against {@code field}. */
  public SpecMerge(String field, Value base) {
    this.field = field;
    this.root = new Node(base instanceof Value.Mapping ? base : Value.emptyMapping());
  }

  /** Merges a map, whose keys are taken literally even if they hold dots. */
  public SpecMerge overlay(Value.Mapping changes) {
    root.merge(changes);
    return this;
  }

  /** Merges a value at a dotted key. Missing parents are made. */
  public SpecMerge overlay(String dottedKey, Value value) {
    nodeAt(dottedKey).merge(value);
    return this;
  }

  /** Replaces the value at a dotted key. Missing parents are made. */
  public SpecMerge set(String dottedKey, Value value) {
    nodeAt(dottedKey).replace(value);
    return this;
  }

  /** Throws {@link InvalidInputException} if the spec has grown past the limits of a file. */
  public Value.Mapping result() {
    Value merged = root.toValue();
    try {
      Expansion.check(merged);
    } catch (SyntaxException e) {
      throw new InvalidInputException(field, String.valueOf(e.getMessage()));
    }
    return (Value.Mapping) merged;
  }

  private Node nodeAt(String dottedKey) {
    Node node = root;
    for (String part : SpecTree.partsOf(field, dottedKey)) {
      node = node.child(SpecTree.Step.of(part));
    }
    return node;
  }

  /** A value, which is opened into entries or items only when something within it changes. */
  private final class Node {
    private Value value;
    private @Nullable Map<String, Node> entries;
    private @Nullable List<Node> items;

    Node(Value value) {
      this.value = value;
    }

    void replace(Value other) {
      value = other;
      entries = null;
      items = null;
    }

    void merge(Value overlay) {
      if (overlay instanceof Value.Mapping changes) {
        asMap();
        changes.entries().forEach((key, change) -> child(SpecTree.Step.of(key)).merge(change));
      } else {
        replace(overlay);
      }
    }

    Node child(SpecTree.Step step) {
      Node named = asMap().computeIfAbsent(step.name(), unused -> new Node(Value.ofNull()));
      return step.index().isPresent() ? named.item(step.index().getAsInt()) : named;
    }

    private Node item(int index) {
      List<Node> list = asList();
      padding += Math.max(0, index - list.size());
      if (padding > MAX_PADDING) {
        throw new InvalidInputException(
            field,
            "its indexes skip more than " + MAX_PADDING + " items of lists; give the lists whole");
      }
      while (list.size() <= index) {
        list.add(new Node(Value.ofNull()));
      }
      return list.get(index);
    }

    private Map<String, Node> asMap() {
      if (entries == null) {
        Map<String, Node> opened = new LinkedHashMap<>();
        if (value instanceof Value.Mapping mapping) {
          mapping.entries().forEach((key, child) -> opened.put(key, new Node(child)));
        }
        replace(Value.ofNull());
        entries = opened;
      }
      return entries;
    }

    private List<Node> asList() {
      if (items == null) {
        List<Node> opened = new ArrayList<>();
        if (value instanceof Value.Sequence list) {
          list.items().forEach(item -> opened.add(new Node(item)));
        }
        replace(Value.ofNull());
        items = opened;
      }
      return items;
    }

    Value toValue() {
      if (entries != null) {
        Map<String, Value> closed = new LinkedHashMap<>();
        entries.forEach((key, child) -> closed.put(key, child.toValue()));
        return new Value.Mapping(closed);
      }
      return items == null ? value : new Value.Sequence(items.stream().map(Node::toValue).toList());
    }
  }
}
