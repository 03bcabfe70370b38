package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The {@code .gitignore} rules that are in force in one folder, as gitignore(5) defines them. */
final class IgnoreRules {
  static final IgnoreRules NONE = new IgnoreRules(List.of());

  private static final Pattern TOKEN =
      Pattern.compile("(?<anyFolders>(?<=^|/)\\*\\*(/|$))|\\*+|\\[(?<set>[!^]?]?[^]]*)]|\\\\?.");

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

  /** Returns the rules that the folder inherits from the enclosing repository, if there is one. */
  static IgnoreRules above(Path folder) throws IOException {
    Path repository = folder;
    while (repository != null && !Files.exists(repository.resolve(".git"))) {
      repository = repository.getParent();
    }
    if (repository == null) {
      return NONE;
    }
    IgnoreRules rules = NONE.plus(repository, repository.resolve(".git/info/exclude"));
    for (Path current = repository; !current.equals(folder); ) {
      rules = rules.within(current);
      current = current.resolve(folder.getName(current.getNameCount()));
      if (rules.ignores(current, true)) {
        // The user named an ignored folder on purpose; the rules that hide it do not apply.
        return NONE;
      }
    }
    return rules;
  }

  /** Adds the rules of the folder's own {@code .gitignore}. */
  IgnoreRules within(Path folder) throws IOException {
    return plus(folder, folder.resolve(".gitignore"));
  }

  boolean ignores(Path path, boolean folder) {
    for (int i = rules.size() - 1; i >= 0; i--) {
      if (rules.get(i).matches(path, folder)) {
        return !rules.get(i).negated();
      }
    }
    return false;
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
        regex
            .append("(?!/)[")
            .append(token.group("set").replaceFirst("^!", "^").replaceAll("[\\[&]", "\\\\$0"))
            .append(']');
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
}
