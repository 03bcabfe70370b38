package dev.taorun.internal.bundle;

import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * One folder, as the user's git sees it. Git itself names the files where it can. It says nothing
 * of empty folders, so our own reading of the ignore files decides on those, and on everything when
 * there is no repository or no git.
 *
 * @param listed the children of each folder that git names, if git was asked
 */
record GitView(Path folder, IgnoreRules rules, Optional<Map<Path, Set<Path>>> listed) {
  /** The view of a workdir, or of a repository within it. */
  static GitView of(Path folder, Map<String, String> environment, Omissions omissions)
      throws IOException {
    Path top = folder;
    while (top != null && !isRepository(top)) {
      top = top.getParent();
    }
    if (top == null) {
      return withoutGit(folder, IgnoreRules.NONE);
    }
    Git git = new Git(folder, environment);
    IgnoreRules rules = IgnoreRules.ofRepository(top, git.excludesFile());
    for (Path parent = top; !parent.equals(folder); ) {
      Path child = parent.resolve(folder.getName(parent.getNameCount()));
      rules = rules.within(parent).below(child);
      parent = child;
    }
    Optional<List<String>> names = git.files();
    if (rules.ignoresAll() && names.orElse(List.of()).isEmpty()) {
      // The user named an ignored folder on purpose; the rules that hide it do not apply.
      return withoutGit(folder, IgnoreRules.NONE);
    }
    if (names.isEmpty()) {
      omissions.add(Omissions.Kind.NO_GIT, FileNames.name(top));
      return withoutGit(folder, rules);
    }
    return new GitView(folder, rules.within(folder), Optional.of(tree(folder, names.get())));
  }

  /** In a submodule or a linked worktree, {@code .git} is a file. */
  static boolean isRepository(Path folder) {
    return Files.exists(folder.resolve(".git"));
  }

  private static GitView withoutGit(Path folder, IgnoreRules inherited) throws IOException {
    return new GitView(folder, inherited.within(folder), Optional.empty());
  }

  private static Map<Path, Set<Path>> tree(Path top, List<String> names) {
    Map<Path, Set<Path>> children = new HashMap<>();
    for (String name : names) {
      Path parent = top;
      for (Path step : FileNames.path(name)) {
        Path child = parent.resolve(step);
        children.computeIfAbsent(parent, unused -> new HashSet<>()).add(child);
        parent = child;
      }
    }
    return children;
  }

  /** The view of a subfolder that belongs to the same repository. */
  GitView enter(Path child) throws IOException {
    return new GitView(child, rules.below(child).within(child), listed);
  }

  /** The children that git sees, in order. A tracked one may have been deleted. */
  SortedSet<Path> children() throws IOException {
    SortedSet<Path> children = new TreeSet<>(listedIn(folder));
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
      for (Path child : listing) {
        if (!children.contains(child) && !child.endsWith(".git")) {
          boolean isFolder = Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS);
          if ((isFolder || listed.isEmpty()) && !rules.ignores(child, isFolder)) {
            children.add(child);
          }
        }
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return children;
  }

  /** Whether git names the subfolder as one entry, which it does only for another repository. */
  boolean isSubmodule(Path child) {
    return listedIn(folder).contains(child) && listedIn(child).isEmpty();
  }

  private Set<Path> listedIn(Path parent) {
    return listed.map(children -> children.get(parent)).orElse(Set.of());
  }
}
