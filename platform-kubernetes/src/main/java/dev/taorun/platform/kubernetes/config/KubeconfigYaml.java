package dev.taorun.platform.kubernetes.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Reads YAML as kubectl does, which is more tolerant than SnakeYAML's constructors. Only the first
 * document counts, a repeated key keeps its last value, and unknown tags are ignored. Every scalar
 * but null stays text, because the field that it belongs to decides what it means.
 */
final class KubeconfigYaml {
  /** An anchored node is converted once, however many aliases it has. */
  private final IdentityHashMap<Node, JsonElement> converted = new IdentityHashMap<>();

  private KubeconfigYaml() {}

  /** An error never quotes the file, because it contains credentials. */
  static JsonElement read(Path file) throws IOException {
    StringWriter text = new StringWriter();
    try (UnicodeReader reader = new UnicodeReader(Files.newInputStream(file))) {
      reader.transferTo(text);
      return parse(text.getBuffer());
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 or UTF-16 text");
    } catch (MarkedYAMLException e) {
      throw new IOException(
          file + " is not valid YAML at line " + (e.getProblemMark().getLine() + 1));
    } catch (YAMLException | IllegalArgumentException e) {
      throw new IOException(file + " is not valid YAML");
    }
  }

  private static JsonElement parse(StringBuffer text) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setTagInspector(tag -> true);
    while (true) {
      try {
        Composer composer =
            new Composer(
                new ParserImpl(new StreamReader(text.toString()), options),
                new Resolver(),
                options);
        return composer.checkNode()
            ? new KubeconfigYaml().convert(composer.getNode())
            : JsonNull.INSTANCE;
      } catch (MarkedYAMLException e) {
        if (!respell(text, e.getProblemMark())) {
          throw e;
        }
      }
    }
  }

  /**
   * Rewrites the spot at which SnakeYAML stopped, if kubectl's parser accepts it. That parser takes
   * a tab between the tokens of a line, and a backslash before a tab or an apostrophe.
   */
  private static boolean respell(StringBuffer text, Mark problem) {
    int at = text.offsetByCodePoints(0, problem.getIndex());
    String lineSoFar = text.substring(text.lastIndexOf("\n", at - 1) + 1, at);
    String found = text.substring(at, Math.min(at + 1, text.length()));
    if (lineSoFar.endsWith("\\") && found.matches("[\t']")) {
      text.deleteCharAt(at - 1);
      return true;
    }
    if (found.equals("\t") && !lineSoFar.isBlank()) {
      text.setCharAt(at, ' ');
      return true;
    }
    return false;
  }

  private JsonElement convert(Node node) {
    if (node.isTwoStepsConstruction()) {
      throw new YAMLException("an anchor contains itself");
    }
    JsonElement element = converted.get(node);
    if (element == null) {
      if (node instanceof MappingNode mapping) {
        element = convertMapping(mapping);
      } else if (node instanceof SequenceNode sequence) {
        JsonArray items = new JsonArray();
        sequence.getValue().forEach(item -> items.add(convert(item)));
        element = items;
      } else {
        element = convertScalar((ScalarNode) node);
      }
      converted.put(node, element);
    }
    return element;
  }

  /** In kubectl, a merge overrides the keys above it, although YAML says that it should not. */
  private JsonObject convertMapping(MappingNode mapping) {
    JsonObject object = new JsonObject();
    for (NodeTuple entry : mapping.getValue()) {
      JsonElement value = convert(entry.getValueNode());
      if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
        object.asMap().putAll(merged(value));
      } else if (convert(entry.getKeyNode()) instanceof JsonPrimitive key) {
        object.add(key.getAsString(), value);
      }
    }
    return object;
  }

  private static Map<String, JsonElement> merged(JsonElement value) {
    Map<String, JsonElement> keys = new LinkedHashMap<>();
    for (JsonElement source :
        value instanceof JsonArray several ? several.asList() : List.of(value)) {
      if (!(source instanceof JsonObject defaults)) {
        throw new YAMLException("only maps can be merged");
      }
      defaults.asMap().forEach(keys::putIfAbsent);
    }
    return keys;
  }

  /** Python's writers give the tag {@code !!binary} to text that was held as bytes. */
  private static JsonElement convertScalar(ScalarNode scalar) {
    if (scalar.getTag().equals(Tag.NULL)) {
      return JsonNull.INSTANCE;
    }
    return new JsonPrimitive(
        scalar.getTag().equals(Tag.BINARY)
            ? new String(Base64.getMimeDecoder().decode(scalar.getValue()), UTF_8)
            : scalar.getValue());
  }
}
