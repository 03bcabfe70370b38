package dev.taorun.spi;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The environment variables of a process. Those whose values must not be shown are kept separate.
 */
public record Variables(Map<String, String> plain, Map<String, String> secret) {
  public static final Variables NONE = new Variables(Map.of(), Map.of());

  public Variables {
    plain = Collections.unmodifiableMap(new TreeMap<>(plain));
    secret = Collections.unmodifiableMap(new TreeMap<>(secret));
  }

  /** Merges two sets of variables. Where both have a name, {@code others} wins. */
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
