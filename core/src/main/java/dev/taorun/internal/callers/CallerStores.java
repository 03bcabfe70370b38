package dev.taorun.internal.callers;

import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.tao.SkillBank;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.spi.Network;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Opens stores for remote callers, at the host's endpoints but with the caller's credentials.
 * Callers with equal credentials share connections.
 */
public final class CallerStores implements AutoCloseable {
  private static final int MAX_OPEN = 256;

  /**
   * The host's variables that callers may use, because they only configure jobs and grant no
   * access.
   */
  private static final Set<String> OWN_SETTINGS =
      Set.of(
          RunnerProgram.IMAGE_VARIABLE,
          RunnerProgram.PROXY_VARIABLE,
          RunnerProgram.NO_PROXY_VARIABLE,
          Settings.RESULTS_ROOT);

  private final List<StorageBackend> backends;
  private final Settings host;
  private final Set<String> settings = new HashSet<>(OWN_SETTINGS);
  private final Set<String> credentials = new HashSet<>();
  private final Map<Map<String, String>, Stores> leastRecentFirst =
      new LinkedHashMap<>(16, 0.75f, true);

  public CallerStores(Collection<StorageBackend> installed, Settings host) {
    this.backends = installed.stream().filter(backend -> backend.remoteUse().isPresent()).toList();
    this.host = host;
    for (StorageBackend backend : backends) {
      RemoteUse use = backend.remoteUse().orElseThrow();
      settings.addAll(use.settings());
      credentials.addAll(use.credentials());
    }
    settings.addAll(SkillBank.VARIABLES);
    settings.addAll(Network.variables());
    settings.removeAll(credentials);
  }

  /** All the variables that a caller with these secrets has. */
  public Map<String, String> environment(Map<String, String> secrets) {
    Map<String, String> environment = new HashMap<>(secrets);
    environment.keySet().retainAll(credentials);
    settings.forEach(name -> host.variable(name).ifPresent(value -> environment.put(name, value)));

    return environment;
  }

  public synchronized Stores with(Map<String, String> secrets) {
    Stores stores =
        leastRecentFirst.computeIfAbsent(
            environment(secrets),
            environment -> Stores.forRemoteCaller(backends, environment, host.notices()));
    if (leastRecentFirst.size() > MAX_OPEN) {
      // The evicted stores are not closed, because a download may still be using them. Their
      // connections time out when idle, and they are then garbage-collected.
      leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
    }
    return stores;
  }

  @Override
  public synchronized void close() {
    leastRecentFirst.values().forEach(Stores::close);
    leastRecentFirst.clear();
  }
}
