package dev.taorun.internal.groups;

import static java.util.stream.Collectors.toCollection;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A group's file in a form that any machine can use. It has {@code ${secret:NAME}} for each secret,
 * {@code ${workdir:DIGEST}} for an archive under the results root, and {@code ${spec_file:NAME}}
 * for one of its spec files.
 */
public record FrozenFile(Value.Mapping keys, Value.Mapping specFiles) {
  static final Pattern SECRET = Pattern.compile("\\$\\{secret:(\\w+)}");
  static final Pattern WORKDIR = Pattern.compile("\\$\\{workdir:(\\p{XDigit}{64})}");
  static final Pattern SPEC_FILE = Pattern.compile("\\$\\{spec_file:(\\w[\\w.-]*)}");

  static String token(String kind, String name) {
    return "${" + kind + ":" + name + "}";
  }

  FrozenFile mapScalars(BiFunction<String, Value.Scalar, Value> change) {
    return new FrozenFile(
        Values.mapping(SpecTree.mapScalars(keys, "", change)),
        Values.mapping(SpecTree.mapScalars(specFiles, "", change)));
  }

  /** The names in the tokens of one kind. */
  Set<String> named(Pattern token) {
    return Stream.of(keys, specFiles)
        .flatMap(tree -> SpecTree.texts(tree).values().stream())
        .flatMap(text -> token.matcher(text).results())
        .map(match -> match.group(1))
        .collect(toCollection(TreeSet::new));
  }

  /** The trees are kept as YAML, because JSON would lose the spelling of a value such as 0755. */
  Fields addTo(Fields header) {
    return header
        .put("file", YamlWriter.write(keys))
        .put("spec_files", YamlWriter.write(specFiles));
  }

  static FrozenFile decode(Fields header) {
    return new FrozenFile(treeOf(header.text("file")), treeOf(header.text("spec_files")));
  }

  private static Value.Mapping treeOf(String yaml) {
    return Values.mapping(YamlReader.read(yaml).root());
  }
}
