package dev.taorun.internal.jobfile;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.SyntaxException;
import dev.taorun.internal.text.YamlReader;
import dev.taorun.model.Value;
import java.io.File;
import java.util.List;

/** Applies {@code dotted.key=value} to the keys of a job. */
public final class Overrides {
  private Overrides() {}

  /** Parses the text of an override, in the way that suits its key. */
  public static Value valueOf(String dottedKey, String text) {
    if (isInTextMap(dottedKey)) {
      return Value.of(text);
    }
    if (JobLayers.isPath(dottedKey) && !text.isEmpty()) {
      return Value.of(new File(text).getAbsolutePath());
    }
    boolean bracketed =
        (text.startsWith("[") && text.endsWith("]"))
            || (text.startsWith("{") && text.endsWith("}"));
    // Types matter in a spec, so quotes there mark a value as a string.
    boolean quoted = dottedKey.startsWith("spec.") && text.matches("(?s)\".*\"|'.*'");
    try {
      return bracketed || quoted ? YamlReader.read(text).root() : YamlReader.plain(text);
    } catch (SyntaxException e) {
      // A shell command such as "[ -f x ]" is in brackets too. If the key does need a list or a
      // map, reading the job reports that.
      return Value.of(text);
    }
  }

  public static Value.Mapping apply(Value.Mapping keys, String dottedKey, Value value) {
    List<String> path =
        isInTextMap(dottedKey)
            ? List.of(dottedKey.split("\\.", 2))
            : SpecTree.partsOf("", dottedKey);
    return put(keys, path, value);
  }

  private static boolean isInTextMap(String dottedKey) {
    int dot = dottedKey.indexOf('.');
    return dot > 0
        && JobKeys.find(dottedKey.substring(0, dot)).filter(JobKey::mapsNamesToText).isPresent();
  }

  private static Value.Mapping put(Value.Mapping parent, List<String> path, Value value) {
    String key = path.get(0);
    if (path.size() == 1) {
      return parent.with(key, value);
    }
    if (parent.get(key).orElse(Value.emptyMapping()) instanceof Value.Mapping child) {
      return parent.with(key, put(child, path.subList(1, path.size()), value));
    }
    throw new InvalidInputException(
        key, "is not a map, so '" + path.get(1) + "' cannot be set in it");
  }
}
