package dev.taorun.spi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How the ranks of a job find each other. */
public final class Rendezvous {
  private final Map<String, String> variables;
  private final List<String> rankVariables;
  private final Optional<String> awaitedHost;
  private final Optional<String> setup;

  private Rendezvous(Builder builder) {
    variables = Collections.unmodifiableMap(new LinkedHashMap<>(builder.variables));
    rankVariables = List.copyOf(builder.rankVariables);
    awaitedHost = builder.awaitedHost;
    setup = builder.setup;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Variables that are the same on every rank. */
  public Map<String, String> variables() {
    return variables;
  }

  /** Names of variables that are set to each rank's index. */
  public List<String> rankVariables() {
    return rankVariables;
  }

  /** A name that must resolve before the command starts. */
  public Optional<String> awaitedHost() {
    return awaitedHost;
  }

  /**
   * Bash that runs in each attempt just before the command, and in the same process, so that it can
   * export variables which are not known at submit. Its arguments are the command.
   *
   * @since 0.2.0
   */
  public Optional<String> setup() {
    return setup;
  }

  /** Builds a {@link Rendezvous}. */
  public static final class Builder {
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final List<String> rankVariables = new ArrayList<>();
    private Optional<String> awaitedHost = Optional.empty();

    private Optional<String> setup = Optional.empty();

    private Builder() {}

    public Builder variable(String name, String value) {
      variables.put(requireNonNull(name), requireNonNull(value));
      return this;
    }

    public Builder rankVariable(String name) {
      this.rankVariables.add(name);
      return this;
    }

    public Builder awaitedHost(String awaitedHost) {
      this.awaitedHost = Optional.of(awaitedHost);
      return this;
    }

    /**
     * Sets {@link Rendezvous#setup}.
     *
     * @since 0.2.0
     */
    public Builder setup(String bash) {
      this.setup = Optional.of(bash);
      return this;
    }

    public Rendezvous build() {
      return new Rendezvous(this);
    }
  }
}
