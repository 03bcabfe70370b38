package dev.taorun.model;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The user on whose behalf a call is made. A remote caller sees only its own jobs, and cannot use
 * the host's credentials or files. Immutable.
 */
public final class Caller {
  private static final Caller LOCAL =
      new Caller(new Builder(System.getProperty("user.name", "")), false);

  private final String user;
  private final boolean remote;
  private final List<String> namespaces;
  private final Set<String> allowances;
  private final Map<String, String> secrets;

  private Caller(Builder builder, boolean remote) {
    this.user = builder.user;
    this.remote = remote;
    this.namespaces = List.copyOf(builder.namespaces);
    this.allowances = Set.copyOf(builder.allowances);
    this.secrets = Map.copyOf(builder.secrets);
  }

  /** The user of this process, who may use its environment and its files. */
  public static Caller local() {
    return LOCAL;
  }

  /** Starts building a remote caller. The user's name is recorded as the owner of its jobs. */
  public static Builder builder(String user) {
    return new Builder(user);
  }

  /** A builder of a remote caller like this one. */
  public Builder toBuilder() {
    Builder copy = new Builder(user);
    copy.namespaces.addAll(namespaces);
    copy.allowances.addAll(allowances);
    copy.secrets.putAll(secrets);
    return copy;
  }

  public String user() {
    return user;
  }

  public boolean isRemote() {
    return remote;
  }

  /**
   * The namespaces that the caller may use, of which the first is its default. If the list is
   * empty, it may use only the facade's default namespace.
   */
  public List<String> namespaces() {
    return namespaces;
  }

  /** Whether the caller may give this value to a restricted key. A local caller always may. */
  public boolean isAllowed(String key, String value) {
    return !remote || allowances.contains(key) || allowances.contains(key + "=" + value);
  }

  /** The caller's credentials for reading results, keyed by the names of their variables. */
  public Map<String, String> secrets() {
    return secrets;
  }

  @Override
  public String toString() {
    return user;
  }

  /** Builds a remote {@link Caller}. */
  public static final class Builder {
    private final String user;
    private final Set<String> namespaces = new LinkedHashSet<>();
    private final Set<String> allowances = new HashSet<>();
    private final Map<String, String> secrets = new HashMap<>();

    private Builder(String user) {
      this.user = requireNonNull(user);
    }

    public Builder namespace(String name) {
      namespaces.add(name);
      return this;
    }

    /**
     * Allows every value of a restricted key, as in {@code service_account}, or only one value, as
     * in {@code service_account=trainer}.
     */
    public Builder allow(String allowance) {
      allowances.add(allowance);
      return this;
    }

    public Builder secret(String name, String value) {
      secrets.put(name, value);
      return this;
    }

    public Caller build() {
      return new Caller(this, true);
    }
  }
}
