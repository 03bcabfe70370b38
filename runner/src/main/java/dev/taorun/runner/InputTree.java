package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Clashes;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.spi.StoredObject;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Lays the objects of some inputs into one tree, and finds those that want the same path. It keeps
 * only a hash of each path in memory, and whole paths only where a hash comes up twice.
 */
final class InputTree {
  private final List<Source> sources;
  private final Map<String, Node> winners = new HashMap<>();
  private final Set<String> folders = new HashSet<>();

  /** An input, and the objects to fetch for it. */
  record Source(RunnerPlan.Input input, Listing listing) {}

  /** An object, and its path in the scratch folder. */
  record Node(RunnerPlan.Input input, StoredObject object, String path) {
    boolean isFolder() {
      return object.location().isFolder();
    }
  }

  /**
   * Makes the tree, and refuses two keys of one input that have the same path.
   *
   * @param sources the inputs, of which a later one's file hides an earlier one's
   * @param onHiding is told of each pair of inputs for which that happens, with an example
   */
  InputTree(List<Source> sources, Consumer<String> onHiding) {
    this.sources = sources;
    int[] hashes = hashesOfFiles();
    Set<List<RunnerPlan.Input>> told = new HashSet<>();
    forEachNode(
        node -> {
          noteFoldersAbove(node, hashes);
          if (node.isFolder() || !isRepeated(node.path().hashCode(), hashes)) {
            return;
          }
          Node hidden = winners.put(node.path(), node);
          if (hidden != null && hidden.input().equals(node.input())) {
            throw Clashes.of(hidden.object(), node.object());
          }
          if (hidden != null
              && !hidden.object().location().equals(node.object().location())
              && told.add(List.of(hidden.input(), node.input()))) {
            onHiding.accept(
                "the input %s hides files of the input %s, such as %s"
                    .formatted(node.input().path(), hidden.input().path(), hidden.object()));
          }
        });
  }

  /** Gives the folders that have an object of their own, so that the empty ones exist too. */
  void forEachFolder(Consumer<String> action) {
    forEachNode(
        node -> {
          if (node.isFolder()) {
            action.accept(node.path());
          }
        });
  }

  /** Gives the files. An empty object with a folder's name only marks that folder. */
  void forEachFile(Consumer<Node> action) {
    forEachNode(
        node -> {
          if (node.isFolder()
              || !winners.getOrDefault(node.path(), node).input().equals(node.input())) {
            return;
          }
          if (!folders.contains(node.path())) {
            action.accept(node);
          } else if (node.object().size() > 0) {
            throw StorageException.refused(
                node.object()
                    + " is a file, and other keys need a folder of that name; remove or rename it",
                null);
          }
        });
  }

  private int[] hashesOfFiles() {
    IntStream.Builder hashes = IntStream.builder();
    forEachNode(
        node -> {
          if (!node.isFolder()) {
            hashes.add(node.path().hashCode());
          }
        });
    return hashes.build().sorted().toArray();
  }

  /** Remembers those of the node's folders that may also be the path of a file. */
  private void noteFoldersAbove(Node node, int[] hashes) {
    String path = node.isFolder() ? node.path() + "/" : node.path();
    for (int end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      String folder = path.substring(0, end);
      if (Arrays.binarySearch(hashes, folder.hashCode()) >= 0) {
        folders.add(folder);
      }
    }
  }

  private static boolean isRepeated(int hash, int[] sorted) {
    int at = Arrays.binarySearch(sorted, hash);
    return (at > 0 && sorted[at - 1] == hash) || (at + 1 < sorted.length && sorted[at + 1] == hash);
  }

  private void forEachNode(Consumer<Node> action) {
    for (Source source : sources) {
      RunnerPlan.Input input = source.input();
      source
          .listing()
          .forEach(object -> action.accept(new Node(input, object, pathOf(input, object))));
    }
  }

  private static String pathOf(RunnerPlan.Input input, StoredObject object) {
    String name = input.folder() ? input.source().relativize(object.location()) : "";
    return SafeFolder.plainName(input.place() + "/" + name);
  }
}
