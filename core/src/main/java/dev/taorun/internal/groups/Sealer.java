package dev.taorun.internal.groups;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.taorun.internal.text.Secrets;
import dev.taorun.model.Value;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Replaces the secrets in a group's file by tokens, and remembers which values those stand for. */
final class Sealer {
  private static final Secrets NONE = new Secrets(Map.of());

  /** The longest comes first, because one secret may hold another. */
  private final Map<String, String> namesByValue =
      new TreeMap<>(comparing(String::length).reversed().thenComparing(naturalOrder()));

  private final Set<String> variables = new HashSet<>();

  void add(Secrets secrets) {
    variables.addAll(secrets.variables().keySet());
    secrets.variables().forEach(this::add);
  }

  /** Two steps may give one name different values, so a later one gets a number. */
  private void add(String wanted, String value) {
    if (!value.isEmpty() && !namesByValue.containsKey(value)) {
      String name = wanted;
      for (int number = 2; namesByValue.containsValue(name); number++) {
        name = wanted + "_" + number;
      }
      namesByValue.put(value, name);
    }
  }

  FrozenFile seal(FrozenFile file) {
    return file.mapScalars(this::seal);
  }

  Map<String, String> secretsIn(FrozenFile sealed) {
    Set<String> used = sealed.named(FrozenFile.SECRET);
    return namesByValue.entrySet().stream()
        .filter(secret -> used.contains(secret.getValue()))
        .collect(toMap(Map.Entry::getValue, Map.Entry::getKey));
  }

  private Value seal(String path, Value.Scalar scalar) {
    String key = path.substring(path.lastIndexOf('.') + 1);
    boolean isSecretOfSpec = isInSpec(path) && isNamedLikeSecret(key, scalar);
    if (isSecretOfSpec) {
      add(key.toUpperCase(Locale.ROOT).replaceAll("\\W", "_"), scalar.text());
    }
    String whole = namesByValue.get(scalar.text());
    if (whole != null && (isSecretOfSpec || variables.contains(key))) {
      return Value.of(FrozenFile.token("secret", whole));
    }
    String text = sealParts(scalar.text());
    return text.equals(scalar.text()) ? scalar : Value.of(text);
  }

  private String sealParts(String text) {
    for (Map.Entry<String, String> secret : namesByValue.entrySet()) {
      if (secret.getKey().length() >= Secrets.MIN_MASKED_LENGTH && text.contains(secret.getKey())) {
        return Stream.of(text.split(Pattern.quote(secret.getKey()), -1))
            .map(this::sealParts)
            .collect(joining(FrozenFile.token("secret", secret.getValue())));
      }
    }
    return text;
  }

  /** The names of the spec files end in ".yaml". */
  private static boolean isInSpec(String path) {
    return path.matches("(?s)(steps\\.[^.]+\\.)?spec\\..+|.*\\.yaml\\..+");
  }

  private static boolean isNamedLikeSecret(String key, Value.Scalar scalar) {
    Value entry = Value.emptyMapping().with(key, scalar);
    return !NONE.mask(entry).equals(entry);
  }
}
