package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The {@code .gitignore} rules that are in force in one folder, as gitignore(5) defines them. */
final class IgnoreRules {
  static final IgnoreRules NONE = new IgnoreRules(List.of());

  /** The rules within an ignored folder, from which no later rule can bring a file back. */
  private static final IgnoreRules ALL = new IgnoreRules(List.of());

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<anyFolders>(?<=^|/)\\*\\*(/|$))|\\*+|\\[(?<set>[!^]?]?(\\[:\\w+:]|[^]])*)]|\\\\?.");

  private static final Pattern NAMED_CLASS_OR_SPECIAL = Pattern.compile("\\[:(\\w)(\\w+):]|[\\[&]");

  private final List<Rule> rules;

  private record Rule(Path base, Pattern pattern, boolean negated, boolean foldersOnly) {
    boolean matches(Path path, boolean folder) {
      return (folder || !foldersOnly)
          && pattern.matcher(FileNames.name(base.relativize(path))).matches();
    }
  }

  private IgnoreRules(List<Rule> rules) {
    this.rules = rules;
  }

  /** The rules that apply throughout a repository, which any {@code .gitignore} overrides. */
  static IgnoreRules ofRepository(Path top, Optional<Path> excludesFile) throws IOException {
    IgnoreRules users =
        excludesFile.isPresent() ? NONE.plus(top, top.resolve(excludesFile.get())) : NONE;
    // A submodule's .git names its real folder. That of a linked worktree names a folder which in
    // turn names the one that all worktrees share.
    Path own = followed(top.resolve(".git"), "gitdir:").orElse(top.resolve(".git"));
    Path shared = followed(own.resolve("commondir"), "").orElse(own);
    return users.plus(top, shared.resolve("info/exclude"));
  }

  private static Optional<Path> followed(Path file, String prefix) throws IOException {
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    }
    String target = new String(Files.readAllBytes(file), UTF_8).replaceFirst("^" + prefix, "");
    return Optional.of(file.resolveSibling(FileNames.path(target.strip())));
  }

  /** The rules that a subfolder inherits. */
  IgnoreRules below(Path folder) {
    return ignores(folder, true) ? ALL : this;
  }

  boolean ignoresAll() {
    return equals(ALL);
  }

  /** Adds the rules of the folder's own {@code .gitignore}. */
  IgnoreRules within(Path folder) throws IOException {
    return ignoresAll() ? this : plus(folder, folder.resolve(".gitignore"));
  }

  boolean ignores(Path path, boolean folder) {
    for (int i = rules.size() - 1; i >= 0; i--) {
      if (rules.get(i).matches(path, folder)) {
        return !rules.get(i).negated();
      }
    }
    return ignoresAll();
  }

  private IgnoreRules plus(Path base, Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return this;
    }
    List<Rule> all = new ArrayList<>(rules);
    new String(Files.readAllBytes(file), UTF_8)
        .replace("\uFEFF", "")
        .lines()
        .forEach(line -> parse(base, line).ifPresent(all::add));
    return new IgnoreRules(all);
  }

  private static Optional<Rule> parse(Path base, String line) {
    String glob = line.replaceFirst("(?<!\\\\) +$", "");
    if (glob.isEmpty() || glob.startsWith("#")) {
      return Optional.empty();
    }
    boolean negated = glob.startsWith("!");
    boolean foldersOnly = glob.endsWith("/");
    glob = glob.substring(negated ? 1 : 0, glob.length() - (foldersOnly ? 1 : 0));
    String anchored = glob.contains("/") ? glob.replaceFirst("^/", "") : "**/" + glob;
    try {
      return Optional.of(
          new Rule(base, Pattern.compile(toRegex(anchored), Pattern.DOTALL), negated, foldersOnly));
    } catch (PatternSyntaxException e) {
      // Git, too, lets a malformed pattern match nothing.
      return Optional.empty();
    }
  }

  private static String toRegex(String glob) {
    StringBuilder regex = new StringBuilder();
    Matcher token = TOKEN.matcher(glob);
    while (token.find()) {
      String text = token.group();
      if (token.group("anyFolders") != null) {
        regex.append(text.endsWith("/") ? "(?:.*/)?" : ".+");
      } else if (token.group("set") != null) {
        regex.append("(?!/)[").append(toClass(token.group("set"))).append(']');
      } else if (text.startsWith("*")) {
        regex.append("[^/]*");
      } else {
        regex.append(
            text.equals("?")
                ? "[^/]"
                : Pattern.quote(text.startsWith("\\") ? text.substring(1) : text));
      }
    }
    return regex.toString();
  }

  /**
   * Java writes {@code [:digit:]} as {@code \p{Digit}}, and gives {@code [} and {@code &} a
   * meaning.
   */
  private static String toClass(String set) {
    return NAMED_CLASS_OR_SPECIAL
        .matcher(set.replaceFirst("^!", "^"))
        .replaceAll(
            found ->
                found.group(1) == null
                    ? "\\\\$0"
                    : "\\\\p{" + found.group(1).toUpperCase(Locale.ROOT) + "$2}")
        .replace("{Xdigit}", "{XDigit}");
  }
}
