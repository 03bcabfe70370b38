package dev.taorun.spi;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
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
  private final Optional<String> addressesVariable;
  private final List<String> trainerMarks;
  private final Duration growInterval;

  private Rendezvous(Builder builder) {
    variables = Collections.unmodifiableMap(new LinkedHashMap<>(builder.variables));
    rankVariables = List.copyOf(builder.rankVariables);
    awaitedHost = builder.awaitedHost;
    setup = builder.setup;
    addressesVariable = builder.addressesVariable;
    trainerMarks = List.copyOf(builder.trainerMarks);
    growInterval = builder.growInterval;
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

  /**
   * The name of a variable that is set to the path of a file with each rank's address on a line, in
   * rank order. In a retry these are IP addresses, since DNS may still give those of lost ranks.
   *
   * @since 0.2.0
   */
  public Optional<String> addressesVariable() {
    return addressesVariable;
  }

  /**
   * Names of variables of which every training process has one, and the programs that started it
   * have none. Give them if those programs would cut a checkpoint short, as {@code mpirun} does. A
   * stop then holds the programs back until the training processes of all ranks have ended.
   *
   * @since 0.2.0
   */
  public List<String> trainerMarks() {
    return trainerMarks;
  }

  /**
   * In an elastic job, the least time between two restarts for the sake of more nodes.
   *
   * @since 0.2.0
   */
  public Duration growInterval() {
    return growInterval;
  }

  /** Builds a {@link Rendezvous}. */
  public static final class Builder {
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final List<String> rankVariables = new ArrayList<>();
    private Optional<String> awaitedHost = Optional.empty();

    private Optional<String> setup = Optional.empty();

    private Optional<String> addressesVariable = Optional.empty();
    private final List<String> trainerMarks = new ArrayList<>();

    private Duration growInterval = Duration.ofMinutes(10);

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

    /**
     * Sets {@link Rendezvous#addressesVariable}.
     *
     * @since 0.2.0
     */
    public Builder addressesVariable(String name) {
      this.addressesVariable = Optional.of(name);
      return this;
    }

    /**
     * Adds to the {@link Rendezvous#trainerMarks}.
     *
     * @since 0.2.0
     */
    public Builder trainerMark(String name) {
      trainerMarks.add(requireNonNull(name));
      return this;
    }

    /**
     * Sets {@link Rendezvous#growInterval}, which is 10 minutes otherwise.
     *
     * @since 0.2.0
     */
    public Builder growInterval(Duration growInterval) {
      this.growInterval = requireNonNull(growInterval);
      return this;
    }

    public Rendezvous build() {
      return new Rendezvous(this);
    }
  }
}
