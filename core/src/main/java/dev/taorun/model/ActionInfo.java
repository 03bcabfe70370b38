package dev.taorun.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An action of TAO's skill bank. Inputs and outputs are keys of its spec. */
public final class ActionInfo {
  private final String name;
  private final String command;
  private final Optional<String> skill;
  private final Optional<String> image;
  private final List<String> requiredInputs;
  private final List<String> optionalInputs;
  private final List<String> outputs;
  private final List<String> fromParent;
  private final Map<String, String> shorthands;
  private final List<String> credentials;

  private ActionInfo(Builder builder) {
    name = builder.name;
    command = builder.command;
    skill = builder.skill;
    image = builder.image;
    requiredInputs = List.copyOf(builder.requiredInputs);
    optionalInputs = List.copyOf(builder.optionalInputs);
    outputs = List.copyOf(builder.outputs);
    fromParent = List.copyOf(builder.fromParent);
    shorthands = Collections.unmodifiableMap(new LinkedHashMap<>(builder.shorthands));
    credentials = List.copyOf(builder.credentials);
  }

  public static Builder builder(String name, String command) {
    return new Builder(name, command);
  }

  /** The name to put in a job's {@code action} key. */
  public String name() {
    return name;
  }

  /**
   * The skill that the action belongs to, such as {@code tao-train-dino}. You can write it in place
   * of the model in the action's name, to choose between two skills for the same model.
   *
   * @since 0.2.0
   */
  public Optional<String> skill() {
    return skill;
  }

  public String command() {
    return command;
  }

  public Optional<String> image() {
    return image;
  }

  public List<String> requiredInputs() {
    return requiredInputs;
  }

  public List<String> optionalInputs() {
    return optionalInputs;
  }

  public List<String> outputs() {
    return outputs;
  }

  /** The keys that a parent's results can fill. */
  public List<String> fromParent() {
    return fromParent;
  }

  /** Maps each shorthand to the key of the spec that it stands for. */
  public Map<String, String> shorthands() {
    return shorthands;
  }

  /** The environment variables that the action requires. */
  public List<String> credentials() {
    return credentials;
  }

  @Override
  public String toString() {
    return name;
  }

  /** Builds an {@link ActionInfo}. */
  public static final class Builder {
    private final String name;
    private final String command;
    private Optional<String> skill = Optional.empty();
    private Optional<String> image = Optional.empty();
    private final List<String> requiredInputs = new ArrayList<>();
    private final List<String> optionalInputs = new ArrayList<>();
    private final List<String> outputs = new ArrayList<>();
    private final List<String> fromParent = new ArrayList<>();
    private final Map<String, String> shorthands = new LinkedHashMap<>();
    private final List<String> credentials = new ArrayList<>();

    private Builder(String name, String command) {
      this.name = name;
      this.command = command;
    }

    /**
     * Names the skill that the action belongs to.
     *
     * @since 0.2.0
     */
    public Builder skill(String skill) {
      this.skill = Optional.of(skill);
      return this;
    }

    public Builder image(String image) {
      this.image = Optional.of(image);
      return this;
    }

    public Builder requiredInput(String key) {
      this.requiredInputs.add(key);
      return this;
    }

    public Builder optionalInput(String key) {
      this.optionalInputs.add(key);
      return this;
    }

    public Builder output(String key) {
      this.outputs.add(key);
      return this;
    }

    public Builder fromParent(String key) {
      this.fromParent.add(key);
      return this;
    }

    public Builder shorthands(Map<String, String> shorthands) {
      this.shorthands.putAll(shorthands);
      return this;
    }

    public Builder credential(String name) {
      this.credentials.add(name);
      return this;
    }

    public ActionInfo build() {
      return new ActionInfo(this);
    }
  }
}
