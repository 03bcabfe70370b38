package dev.taorun.internal.text;

import dev.taorun.model.Value;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes YAML that means the same to YAML 1.1 and YAML 1.2 parsers. */
public final class YamlWriter {
  private static final Resolver RESOLVER = new Resolver();

  /**
   * Matches strings that SnakeYAML would leave unquoted, but that some other parser reads as a
   * boolean or a number.
   */
  private static final Pattern AMBIGUOUS =
      Pattern.compile("[yYnN]|[-+]?\\.?\\d[\\da-fA-FoxX_.+-]*");

  private YamlWriter() {}

  public static String write(Value value) {
    DumperOptions options = new DumperOptions();
    options.setSplitLines(false);
    StringWriter text = new StringWriter();
    new Yaml(options).serialize(node(value), text);
    return text.toString();
  }

  private static Node node(Value value) {
    if (value instanceof Value.Mapping mapping) {
      List<NodeTuple> entries =
          mapping.entries().entrySet().stream()
              .map(entry -> new NodeTuple(string(entry.getKey()), node(entry.getValue())))
              .toList();
      return new MappingNode(Tag.MAP, entries, FlowStyle.BLOCK);
    }
    if (value instanceof Value.Sequence sequence) {
      return new SequenceNode(
          Tag.SEQ, sequence.items().stream().map(YamlWriter::node).toList(), FlowStyle.BLOCK);
    }
    Value.Scalar scalar = (Value.Scalar) value;
    if (scalar.type() == Value.Type.STRING) {
      return string(scalar.text());
    }
    String text = scalar.isNull() ? "null" : scalar.text();
    return new ScalarNode(
        RESOLVER.resolve(NodeId.scalar, text, true), text, null, null, ScalarStyle.PLAIN);
  }

  private static Node string(String text) {
    ScalarStyle style =
        AMBIGUOUS.matcher(text).matches() ? ScalarStyle.SINGLE_QUOTED : ScalarStyle.PLAIN;
    return new ScalarNode(
        Tag.STR, text, null, null, text.contains("\n") ? ScalarStyle.LITERAL : style);
  }
}
