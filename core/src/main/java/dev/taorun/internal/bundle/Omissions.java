package dev.taorun.internal.bundle;

import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Collects what the job will miss of a workdir, so that the user gets one notice for each kind. */
final class Omissions {
  private static final int MAX_NAMED = 5;

  private final Map<Kind, Set<String>> found = new EnumMap<>(Kind.class);

  enum Kind {
    NO_GIT(
        "Git is not installed, or cannot read the repository at %s. The workdir therefore lacks any tracked file that an ignore rule matches. Run 'git status' there to see why."),
    LINK_OUT(
        "Links lead out of the workdir, and their targets are not shipped: %s. Unless the job finds the same paths, copy the targets in, or make them inputs."),
    LINK_TO_IGNORED(
        "Links in the workdir lead to what git ignores, which is not shipped: %s. Add the targets to git, or make them inputs."),
    LINK_IN_THE_WAY(
        "Links in the workdir become plain folders, because inputs or outputs lie within them: %s. Make an input of whatever else the job reads there."),
    EMPTY_SUBMODULE(
        "Submodules in the workdir are not checked out: %s. Run 'git submodule update --init --recursive'."),
    LFS_POINTER(
        "Files in the workdir are Git LFS pointers, without their content: %s. Run 'git lfs pull'."),
    NOT_UTF_8("Names in the workdir are not UTF-8, and are left out: %s. Rename them.");

    private final String notice;

    Kind(String notice) {
      this.notice = notice;
    }
  }

  void add(Kind kind, String what) {
    found.computeIfAbsent(kind, unused -> new TreeSet<>()).add(what);
  }

  void report(Consumer<String> notices) {
    found.forEach((kind, names) -> notices.accept(kind.notice.formatted(firstOf(names))));
  }

  private static String firstOf(Set<String> names) {
    String first = names.stream().limit(MAX_NAMED).collect(joining(", "));
    return names.size() <= MAX_NAMED
        ? first
        : first + " and " + (names.size() - MAX_NAMED) + " more";
  }
}
