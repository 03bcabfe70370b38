package dev.taorun.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** An installed plugin, or one that could not be loaded. */
public final class PluginInfo {
  private final String id;
  private final String kind;
  private final Optional<String> version;
  private final String origin;
  private final Map<String, String> options;
  private final Optional<String> problem;

  private PluginInfo(Builder builder) {
    id = builder.id;
    kind = builder.kind;
    version = builder.version;
    origin = builder.origin;
    options = Collections.unmodifiableMap(new LinkedHashMap<>(builder.options));
    problem = builder.problem;
  }

  public static Builder builder(String id, String kind, String origin) {
    return new Builder(id, kind, origin);
  }

  /** The plugin's id, or the name of its folder if it failed to load before giving an id. */
  public String id() {
    return id;
  }

  /**
   * One of {@code platform}, {@code launcher}, {@code storage}, {@code policy} and {@code unknown}.
   */
  public String kind() {
    return kind;
  }

  public Optional<String> version() {
    return version;
  }

  /** The path of its jar or folder. */
  public String origin() {
    return origin;
  }

  /** The plugin's options, as a map from each key to its description. */
  public Map<String, String> options() {
    return options;
  }

  /** Why the plugin is not in use. Empty if it is in use. */
  public Optional<String> problem() {
    return problem;
  }

  @Override
  public String toString() {
    return kind + " " + id;
  }

  /** Builds a {@link PluginInfo}. */
  public static final class Builder {
    private final String id;
    private final String kind;
    private final String origin;
    private Optional<String> version = Optional.empty();
    private final Map<String, String> options = new LinkedHashMap<>();
    private Optional<String> problem = Optional.empty();

    private Builder(String id, String kind, String origin) {
      this.id = id;
      this.kind = kind;
      this.origin = origin;
    }

    public Builder version(String version) {
      this.version = Optional.of(version);
      return this;
    }

    public Builder option(String name, String description) {
      options.put(name, description);
      return this;
    }

    public Builder problem(String problem) {
      this.problem = Optional.of(problem);
      return this;
    }

    public PluginInfo build() {
      return new PluginInfo(this);
    }
  }
}
