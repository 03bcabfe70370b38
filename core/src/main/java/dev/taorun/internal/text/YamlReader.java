package dev.taorun.internal.text;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads YAML from its node graph, where every scalar still has its spelling and its line. */
public final class YamlReader {

  private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");
  private static final Pattern BOOLEAN = Pattern.compile("true|True|TRUE|false|False|FALSE");
  private static final Pattern NUMBER =
      Pattern.compile(
          "[-+]?(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?|[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");

  private final Map<String, Integer> lines = new HashMap<>();
  private final Expansion expansion = new Expansion();

  private YamlReader() {}

  /** Throws {@link SyntaxException} unless the text is at most one YAML document. */
  public static Document read(String text) {
    LoaderOptions limits = new LoaderOptions();
    limits.setNestingDepthLimit(Expansion.MAX_DEPTH);
    try {
      Composer composer = new Composer(new CountingParser(text, limits), new Resolver(), limits);
      YamlReader reader = new YamlReader();
      Value root = Value.ofNull();
      while (composer.checkNode()) {
        Node node = composer.getNode();
        Value document = reader.convert(node, "", 0);
        if (root.isNull()) {
          root = document;
        } else if (!document.isNull()) {
          throw new SyntaxException(
              lineOf(node), "a second YAML document starts here; keep one job per file");
        }
      }
      return new Document(root, reader.lines);
    } catch (MarkedYAMLException e) {
      throw new SyntaxException(
          e.getProblemMark() == null ? 1 : e.getProblemMark().getLine() + 1, explain(e));
    } catch (YAMLException e) {
      throw new SyntaxException(1, "not valid YAML: " + e.getMessage());
    }
  }

  /** Works out the type of a scalar that was written without quotes. */
  public static Value.Scalar plain(String text) {
    if (NULL.matcher(text).matches()) {
      return new Value.Scalar(text, Value.Type.NULL);
    }
    if (BOOLEAN.matcher(text).matches()) {
      return new Value.Scalar(text, Value.Type.BOOLEAN);
    }
    return new Value.Scalar(
        text, NUMBER.matcher(text).matches() ? Value.Type.NUMBER : Value.Type.STRING);
  }

  private static String explain(MarkedYAMLException e) {
    String problem = requireNonNullElse(e.getProblem(), "");
    if (problem.contains("(TAB)")) {
      return "a tab is used to indent; YAML needs spaces";
    }
    if (problem.contains("undefined alias")) {
      return "a value starts with *, which YAML reads as an alias; put it in quotes";
    }
    return "not valid YAML: "
        + problem
        + "; check the indentation, and quote values that hold ': ' or start with a symbol";
  }

  private Value convert(Node node, String path, int depth) {
    if (depth > Expansion.MAX_DEPTH) {
      throw SyntaxException.tooDeep(lineOf(node));
    }
    expansion.count(
        path.length(), node instanceof ScalarNode text ? text.getValue() : "", lineOf(node));
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      throw new SyntaxException(
          lineOf(node), "a value starts with !, which YAML reads as a tag; put it in quotes");
    }
    if (node instanceof MappingNode mapping) {
      return convertMapping(mapping, path, depth);
    }
    if (node instanceof SequenceNode sequence) {
      return new Value.Sequence(
          sequence.getValue().stream().map(item -> convert(item, path + "[]", depth + 1)).toList());
    }
    ScalarNode scalar = (ScalarNode) node;
    return scalar.isPlain() ? plain(scalar.getValue()) : Value.of(scalar.getValue());
  }

  private Value convertMapping(MappingNode mapping, String path, int depth) {
    Map<String, Value> entries = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (NodeTuple tuple : mapping.getValue()) {
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        throw new SyntaxException(
            lineOf(tuple.getKeyNode()),
            "a key must be text; quote a value that starts with a brace");
      }
      if (key.isPlain() && key.getValue().startsWith("\u00A0")) {
        throw new SyntaxException(
            lineOf(key), "a key is indented with no-break spaces; use ordinary ones");
      }
      String child = Document.childPath(path, key.getValue());
      Value value = convert(tuple.getValueNode(), child, depth + 1);
      if (key.getTag().equals(Tag.MERGE)) {
        merged.addAll(value instanceof Value.Sequence several ? several.items() : List.of(value));
      } else if (entries.put(key.getValue(), value) != null) {
        throw SyntaxException.duplicateKey(lineOf(key), child);
      }
      lines.put(child, lineOf(key));
    }
    for (Value source : merged) {
      if (!(source instanceof Value.Mapping defaults)) {
        throw new SyntaxException(lineOf(mapping), "'<<' can only merge maps");
      }
      defaults.entries().forEach(entries::putIfAbsent);
    }
    return new Value.Mapping(entries);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  /** Stops early, because the node graph of a million values would itself fill a small heap. */
  private static final class CountingParser extends ParserImpl {
    /** A value takes at most a key, a start and an end. */
    private int eventsLeft = 3 * Expansion.MAX_VALUES + 10;

    CountingParser(String text, LoaderOptions limits) {
      super(new StreamReader(text), limits);
    }

    @Override
    public Event getEvent() {
      Event event = super.getEvent();
      if (--eventsLeft < 0) {
        throw SyntaxException.tooMany(event.getStartMark().getLine() + 1);
      }
      return event;
    }
  }
}
