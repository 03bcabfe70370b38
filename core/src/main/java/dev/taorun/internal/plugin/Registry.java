package dev.taorun.internal.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.loader.Isolation;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Problem;
import dev.taorun.spi.Plugin;
import dev.taorun.spi.StorageBackend;
import java.lang.module.ModuleDescriptor;
import java.net.URLDecoder;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The installed plugins of one kind, by id. If two have the same id or URI scheme, the first is
 * kept.
 */
public final class Registry<T extends Plugin> {
  private final String kind;
  private final Map<String, T> byId = new TreeMap<>();
  private final List<PluginInfo> leftOut = new ArrayList<>();

  Registry(String kind, List<T> plugins) {
    this.kind = kind;
    for (T plugin : plugins) {
      byId.values().stream()
          .flatMap(rival -> clash(rival, plugin).stream())
          .findFirst()
          .ifPresentOrElse(
              problem -> leftOut.add(describe(plugin).problem(problem).build()),
              () -> byId.put(plugin.id(), plugin));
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

  List<PluginInfo> inUse() {
    return byId.values().stream().map(plugin -> describe(plugin).build()).toList();
  }

  List<PluginInfo> leftOut() {
    return leftOut;
  }

  private Optional<String> clash(Plugin first, Plugin second) {
    Optional<String> shared =
        Optional.of("the " + kind + " id '" + first.id() + "'")
            .filter(unused -> first.id().equals(second.id()));
    if (shared.isEmpty()
        && first instanceof StorageBackend one
        && second instanceof StorageBackend other) {
      shared =
          one.schemes().stream()
              .filter(other.schemes()::contains)
              .findFirst()
              .map(scheme -> scheme + "://");
    }
    String both = "both %s and %s have %s; remove one";
    return shared.map(what -> both.formatted(originOf(first), originOf(second), what));
  }

  private PluginInfo.Builder describe(Plugin plugin) {
    Class<?> type = Isolation.classOf(plugin);
    PluginInfo.Builder info = PluginInfo.builder(plugin.id(), kind, originOf(plugin));
    Optional.ofNullable(type.getPackage().getImplementationVersion())
        .or(
            () ->
                Optional.ofNullable(type.getModule().getDescriptor())
                    .flatMap(ModuleDescriptor::rawVersion))
        .ifPresent(info::version);
    plugin.options().forEach(option -> info.option(option.name(), option.description()));
    return info;
  }

  private static String originOf(Plugin plugin) {
    Class<?> type = Isolation.classOf(plugin);
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source == null || source.getLocation() == null
        ? type.getName()
        : URLDecoder.decode(source.getLocation().getPath().replace("+", "%2B"), UTF_8);
  }
}
