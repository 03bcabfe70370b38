package dev.taorun.internal.jobfile;

import dev.taorun.model.Value;
import java.io.File;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Lays the keys of one job file over those of another, for {@code extends} and the defaults. */
public final class JobLayers {
  /** The one key of a job file that is not a property of the job. */
  public static final String EXTENDS = "extends";

  private JobLayers() {}

  /** Merges maps key by key. Any other value of the upper layer replaces the lower one's. */
  public static Value.Mapping merge(Value.Mapping lower, Value.Mapping upper) {
    Map<String, Value> merged = new LinkedHashMap<>(lower.entries());
    upper.entries().forEach((key, value) -> merged.merge(key, value, JobLayers::mergeValues));
    return new Value.Mapping(merged);
  }

  private static Value mergeValues(Value lower, Value upper) {
    return lower instanceof Value.Mapping below && upper instanceof Value.Mapping above
        ? merge(below, above)
        : upper;
  }

  /** Makes the paths among the keys absolute, so that they keep their meaning in another file. */
  public static Value.Mapping anchored(Value.Mapping keys, Path folder) {
    Map<String, Value> anchored = new LinkedHashMap<>(keys.entries());
    anchored.replaceAll(
        (key, value) ->
            isPath(key)
                    && value instanceof Value.Scalar path
                    && !path.isNull()
                    && !new File(path.text()).isAbsolute()
                ? Value.of(new File(folder.toFile(), path.text()).getPath())
                : value);
    return new Value.Mapping(anchored);
  }

  static boolean isPath(String key) {
    return key.equals(EXTENDS) || JobKeys.find(key).filter(JobKey::isPath).isPresent();
  }

  /** The dotted path of every key, at any depth. */
  public static Set<String> pathsIn(Value.Mapping keys) {
    Set<String> paths = new HashSet<>(keys.entries().keySet());
    keys.entries()
        .forEach(
            (key, value) -> {
              if (value instanceof Value.Mapping inner) {
                pathsIn(inner).forEach(path -> paths.add(key + "." + path));
              }
            });
    return paths;
  }
}
