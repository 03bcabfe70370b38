package dev.taorun.kubeflow;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Value;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Reads YAML as kubectl does, which differs from how a job file is read: {@code yes} is true, and
 * {@code 0644} is octal. Scalars keep their spelling until {@link #canonical} is asked for.
 */
final class KubectlYaml {
  private static final Pattern TRUE = Pattern.compile("(?i)true|yes|y|on");
  private static final Pattern FALSE = Pattern.compile("(?i)false|no|n|off");
  private static final Pattern OCTAL = Pattern.compile("0o?([0-7]{1,20})");
  private static final Pattern HEXADECIMAL = Pattern.compile("0x(\\p{XDigit}{1,15})");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?");
  private static final int MAX_DEPTH = 50;
  private static final int MAX_VALUES = 500_000;

  private final String source;
  private int values;

  private KubectlYaml(String source) {
    this.source = source;
  }

  static List<Value> read(String text, String source) {
    LoaderOptions limits = new LoaderOptions();
    limits.setCodePointLimit(ManifestFile.MAX_BYTES);
    KubectlYaml reader = new KubectlYaml(source);
    List<Value> documents = new ArrayList<>();
    try {
      new Yaml(limits)
          .composeAll(new StringReader(text))
          .forEach(node -> documents.add(reader.convert(node, 0)));
    } catch (MarkedYAMLException e) {
      int line = e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1;
      throw ManifestFile.invalid(source + ":" + line, "is not valid YAML or JSON; " + hint(text));
    } catch (YAMLException e) {
      throw ManifestFile.invalid(source, "cannot be read as YAML in UTF-8: " + e.getMessage());
    }
    return documents;
  }

  /** Spells booleans and numbers as JSON does, so that every reader takes them as kubectl would. */
  static Value canonical(Value.Scalar scalar) {
    if (scalar.type() == Value.Type.BOOLEAN) {
      return Value.of(TRUE.matcher(scalar.text()).matches());
    }
    if (scalar.type() != Value.Type.NUMBER) {
      return scalar;
    }
    Matcher octal = OCTAL.matcher(scalar.text());
    if (octal.matches()) {
      return Value.of(Long.parseLong(octal.group(1), 8));
    }
    Matcher hexadecimal = HEXADECIMAL.matcher(scalar.text());
    return hexadecimal.matches() ? Value.of(Long.parseLong(hexadecimal.group(1), 16)) : scalar;
  }

  /** The parser's own message is not passed on, because it may quote a secret. */
  private static String hint(String text) {
    if (text.contains("\u00A0")) {
      return "the file has no-break spaces, as text copied from a web page does; retype them";
    }
    if (text.lines().anyMatch(line -> line.startsWith("\t"))) {
      return "indent YAML with spaces, not tabs";
    }
    return "check the indentation and the quotes. If it is a template, render it first";
  }

  private Value convert(Node node, int depth) {
    if (depth > MAX_DEPTH || ++values > MAX_VALUES) {
      throw invalid(node, "is too large or too deep once its aliases are expanded");
    }
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      throw invalid(node, "a value starts with !, which YAML reads as a tag; put it in quotes");
    }
    if (node instanceof MappingNode mapping) {
      return mapping(mapping, depth + 1);
    }
    if (node instanceof SequenceNode sequence) {
      return new Value.Sequence(
          sequence.getValue().stream().map(item -> convert(item, depth + 1)).toList());
    }
    ScalarNode scalar = (ScalarNode) node;
    return new Value.Scalar(scalar.getValue(), typeOf(scalar));
  }

  private static Value.Type typeOf(ScalarNode scalar) {
    String text = scalar.getValue();
    if (scalar.getTag().equals(Tag.NULL)) {
      return Value.Type.NULL;
    }
    if (scalar.isPlain() && matchesAny(text, TRUE, FALSE)) {
      return Value.Type.BOOLEAN;
    }
    boolean number = scalar.isPlain() && matchesAny(text, DECIMAL, OCTAL, HEXADECIMAL);
    return number ? Value.Type.NUMBER : Value.Type.STRING;
  }

  private static boolean matchesAny(String text, Pattern... patterns) {
    return Stream.of(patterns).anyMatch(pattern -> pattern.matcher(text).matches());
  }

  private Value mapping(MappingNode mapping, int depth) {
    Map<String, Value> entries = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (NodeTuple entry : mapping.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw invalid(
            entry.getKeyNode(), "a key is not text. If this is a template, render it first");
      }
      if (key.getValue().contains("\u00A0")) {
        throw invalid(key, "has a no-break space, as text copied from a web page does; retype it");
      }
      Value value = convert(entry.getValueNode(), depth);
      if (key.getTag().equals(Tag.MERGE)) {
        merged.addAll(value instanceof Value.Sequence several ? several.items() : List.of(value));
      } else if (entries.put(key.getValue(), value) != null) {
        throw invalid(key, "'" + key.getValue() + "' is given twice; keep one of them");
      }
    }
    for (Value defaults : merged) {
      if (!(defaults instanceof Value.Mapping inherited)) {
        throw invalid(mapping, "'<<' can only merge maps");
      }
      inherited.entries().forEach(entries::putIfAbsent);
    }
    return new Value.Mapping(entries);
  }

  private InvalidInputException invalid(Node node, String message) {
    return ManifestFile.invalid(source + ":" + (node.getStartMark().getLine() + 1), message);
  }
}
