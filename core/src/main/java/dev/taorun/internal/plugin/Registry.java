package dev.taorun.internal.plugin;

import dev.taorun.InvalidInputException;
import dev.taorun.TaorunException;
import dev.taorun.model.Problem;
import dev.taorun.spi.Plugin;
import java.security.CodeSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The installed plugins of one kind, by id. */
public final class Registry<T extends Plugin> {
  private final String kind;
  private final Map<String, T> byId = new TreeMap<>();

  Registry(String kind, List<T> plugins) {
    this.kind = kind;
    for (T plugin : plugins) {
      T rival = byId.put(plugin.id(), plugin);
      if (rival != null) {
        throw new TaorunException(
            "Two plugins are the %s '%s': %s and %s. Remove one."
                .formatted(kind, plugin.id(), origin(rival), origin(plugin)));
      }
    }
  }

  public String kind() {
    return kind;
  }

  public Optional<T> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  public T get(String id) {
    return find(id).orElseThrow(() -> new InvalidInputException(List.of(missing(id))));
  }

  public Collection<T> all() {
    return byId.values();
  }

  public Problem missing(String id) {
    return Problem.of(
        kind,
        "'%s' is not installed; installed: %s"
            .formatted(id, byId.isEmpty() ? "none" : String.join(", ", byId.keySet())));
  }

  private static String origin(Plugin plugin) {
    CodeSource source = plugin.getClass().getProtectionDomain().getCodeSource();
    return plugin.getClass().getName() + (source == null ? "" : " in " + source.getLocation());
  }
}
