package dev.taorun.internal.tao;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.model.Value;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a spec for a Python program, with every value keeping its type. */
public final class SpecWriter {
  public static final Set<String> FORMATS = Set.of("yaml", "toml", "json");

  private static final Pattern DECIMAL =
      Pattern.compile("([-+]?)(\\d*)(?:\\.(\\d*))?(?:[eE]([-+]?)(\\d+))?");

  private SpecWriter() {}

  public static String write(Value.Mapping spec, String format) {
    Value portable = SpecTree.mapScalars(spec, "", (key, scalar) -> portable(scalar));
    return switch (format) {
      case "json" -> JsonText.write(portable) + "\n";
      case "toml" -> tomlTable("", (Value.Mapping) portable).stripLeading();
      default -> YamlWriter.write(portable);
    };
  }

  /**
   * Rewrites a number in a form that all three formats read as a number. For example, YAML 1.1
   * reads {@code 1e-05} as a string, so it becomes {@code 1.0e-05}.
   */
  private static Value portable(Value.Scalar scalar) {
    Matcher number = DECIMAL.matcher(scalar.text());
    if (scalar.type() != Value.Type.NUMBER || !number.matches()) {
      return scalar;
    }
    String text =
        number.group(1).replace("+", "") + ("0" + number.group(2)).replaceFirst("^0+(?=\\d)", "");
    if (number.group(3) != null || number.group(5) != null) {
      text += "." + (requireNonNullElse(number.group(3), "").isEmpty() ? "0" : number.group(3));
    }
    if (number.group(5) != null) {
      text += "e" + (number.group(4).isEmpty() ? "+" : number.group(4)) + number.group(5);
    }
    return new Value.Scalar(text, Value.Type.NUMBER);
  }

  /** TOML has no null, so such keys are left out. */
  private static String tomlTable(String name, Value.Mapping table) {
    StringBuilder values = new StringBuilder(name.isEmpty() ? "" : "\n[" + name + "]\n");
    StringBuilder tables = new StringBuilder();
    for (Map.Entry<String, Value> entry : table.entries().entrySet()) {
      String key = tomlKey(entry.getKey());
      if (entry.getValue() instanceof Value.Mapping inner) {
        tables.append(tomlTable((name.isEmpty() ? "" : name + ".") + key, inner));
      } else if (!entry.getValue().isNull()) {
        values.append(key).append(" = ").append(tomlValue(entry.getValue())).append('\n');
      }
    }
    return values.append(tables).toString();
  }

  private static String tomlValue(Value value) {
    if (value instanceof Value.Sequence list) {
      if (list.items().stream().anyMatch(Value::isNull)) {
        throw new InvalidInputException("spec", "a list holds a null, which TOML cannot express");
      }
      return list.items().stream().map(SpecWriter::tomlValue).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Value.Mapping table) {
      return table.entries().entrySet().stream()
          .filter(entry -> !entry.getValue().isNull())
          .map(entry -> tomlKey(entry.getKey()) + " = " + tomlValue(entry.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    Value.Scalar scalar = (Value.Scalar) value;
    return switch (scalar.type()) {
      case STRING -> JsonText.write(scalar).replace("\u007f", "\\u007f");
      default -> scalar.text().toLowerCase(Locale.ROOT).replaceFirst("\\.(?=inf|nan)", "");
    };
  }

  private static String tomlKey(String key) {
    return key.matches("[A-Za-z0-9_-]+") ? key : tomlValue(Value.of(key));
  }
}
