package dev.taorun.internal.text;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds any of many words in a text, in time that grows only with the text. It is the Aho-Corasick
 * automaton: a tree of the words' beginnings, in which each node also points to its own longest
 * ending that begins a word.
 */
final class TextSearch {
  private final Node root = new Node();

  /** A stretch of text that words cover, without its end. */
  record Span(int start, int end) {}

  private static final class Node {
    private char[] letters = {};
    private Node[] children = {};
    private Node fallback = this;

    /** The length of the longest word that ends here, or 0. */
    private int matched;

    @Nullable Node child(char letter) {
      int index = Arrays.binarySearch(letters, letter);
      return index < 0 ? null : children[index];
    }

    /** Letters must be added in their order. */
    Node childOrNew(char letter) {
      int count = letters.length;
      if (count > 0 && letters[count - 1] == letter) {
        return children[count - 1];
      }
      letters = Arrays.copyOf(letters, count + 1);
      children = Arrays.copyOf(children, count + 1);
      letters[count] = letter;
      children[count] = new Node();
      return children[count];
    }
  }

  TextSearch(Collection<String> words) {
    for (String word : new TreeSet<>(words)) {
      Node node = root;
      for (int i = 0; i < word.length(); i++) {
        node = node.childOrNew(word.charAt(i));
      }
      node.matched = word.length();
    }
    Queue<Node> shallowestFirst = new ArrayDeque<>(List.of(root));
    for (Node node = shallowestFirst.poll(); node != null; node = shallowestFirst.poll()) {
      for (int i = 0; i < node.letters.length; i++) {
        Node child = node.children[i];
        child.fallback = node == root ? root : next(node.fallback, node.letters[i]);
        child.matched = Math.max(child.matched, child.fallback.matched);
        shallowestFirst.add(child);
      }
    }
  }

  /** The stretches that the words cover, in order. Words that overlap make one stretch. */
  List<Span> spansIn(String text) {
    List<Span> spans = new ArrayList<>();
    Node node = root;
    for (int end = 1; end <= text.length(); end++) {
      node = next(node, text.charAt(end - 1));
      if (node.matched > 0) {
        int start = end - node.matched;
        while (!spans.isEmpty() && spans.get(spans.size() - 1).end() > start) {
          start = Math.min(start, spans.remove(spans.size() - 1).start());
        }
        spans.add(new Span(start, end));
      }
    }
    return spans;
  }

  private Node next(Node from, char letter) {
    for (Node node = from; ; node = node.fallback) {
      Node child = node.child(letter);
      if (child != null || node == root) {
        return requireNonNullElse(child, root);
      }
    }
  }
}
