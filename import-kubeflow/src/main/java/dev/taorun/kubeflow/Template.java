package dev.taorun.kubeflow;

import static java.util.stream.Collectors.joining;

import dev.taorun.spi.Bash;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A text in which Kubernetes would replace each {@code $(NAME)}, cut into text and references. */
record Template(List<Part> parts) {
  private static final Pattern SYNTAX = Pattern.compile("\\$\\$|\\$\\(([^)]*+)\\)");

  sealed interface Part {}

  record Literal(String text) implements Part {}

  /**
   * A variable that is read in the pod.
   *
   * @param certain false if it may be unset, in which case Kubernetes leaves the reference as it is
   */
  record Reference(String name, boolean certain) implements Part {}

  /** {@code lookup} is empty for a name that Kubernetes would not know. */
  static Template parse(String text, Function<String, Optional<Part>> lookup) {
    List<Part> parts = new ArrayList<>();
    Matcher match = SYNTAX.matcher(text);
    StringBuilder plain = new StringBuilder();
    int done = 0;
    while (match.find()) {
      plain.append(text, done, match.start());
      done = match.end();
      Optional<Part> part =
          match.group(1) == null ? Optional.empty() : lookup.apply(match.group(1));
      if (part.isPresent()) {
        parts.add(new Literal(plain.toString()));
        parts.add(part.get());
        plain.setLength(0);
      } else {
        plain.append(match.group(1) == null ? "$" : match.group());
      }
    }
    parts.add(new Literal(plain + text.substring(done)));
    return new Template(parts);
  }

  /** Puts a variable in the place of each occurrence of a text. */
  Template replace(String text, String variable) {
    List<Part> replaced = new ArrayList<>();
    for (Part part : parts) {
      if (part instanceof Literal literal) {
        for (String piece : literal.text().split(Pattern.quote(text), -1)) {
          replaced.add(new Literal(piece));
          replaced.add(new Reference(variable, true));
        }
        replaced.remove(replaced.size() - 1);
      } else {
        replaced.add(part);
      }
    }
    return new Template(replaced);
  }

  long literalLength() {
    return parts.stream()
        .mapToLong(part -> part instanceof Literal literal ? literal.text().length() : 0)
        .sum();
  }

  /** The text, if it is known before the pod starts. */
  Optional<String> constant() {
    return parts.stream().allMatch(Literal.class::isInstance)
        ? Optional.of(render(text -> text, Reference::name))
        : Optional.empty();
  }

  String forKubernetes() {
    return render(text -> text.replace("$", "$$"), reference -> "$(" + reference.name() + ")");
  }

  /** One word, of which bash interprets nothing but the references. */
  String forBash() {
    String word = render(text -> text.isEmpty() ? "" : Bash.quote(text), Template::expansion);
    return word.isEmpty() ? "''" : word;
  }

  private static String expansion(Reference reference) {
    String name = reference.name();
    return reference.certain() ? "\"$" + name + "\"" : "\"${" + name + "-\\$(" + name + ")}\"";
  }

  private String render(Function<String, String> text, Function<Reference, String> reference) {
    return parts.stream()
        .map(
            part ->
                part instanceof Literal literal
                    ? text.apply(literal.text())
                    : reference.apply((Reference) part))
        .collect(joining());
  }
}
