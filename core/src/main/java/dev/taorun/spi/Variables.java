package dev.taorun.spi;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Variables for a process, with those whose values must not be shown kept apart. */
public record Variables(Map<String, String> plain, Map<String, String> secret) {
  public static final Variables NONE = new Variables(Map.of(), Map.of());

  public Variables {
    plain = Collections.unmodifiableMap(new TreeMap<>(plain));
    secret = Collections.unmodifiableMap(new TreeMap<>(secret));
  }

  /** These and the others, which win. */
  public Variables and(Variables others) {
    Map<String, String> allPlain = new HashMap<>(plain);
    Map<String, String> allSecret = new HashMap<>(secret);
    allPlain.putAll(others.plain);
    allSecret.putAll(others.secret);
    return new Variables(allPlain, allSecret);
  }

  @Override
  public String toString() {
    return "Variables[" + plain + ", secret " + secret.keySet() + "]";
  }
}
