package dev.taorun.internal.host;

import dev.taorun.Monitor;
import dev.taorun.internal.callers.CallerStores;
import dev.taorun.internal.callers.KeyedSubmits;
import dev.taorun.internal.history.History;
import dev.taorun.internal.history.Receipts;
import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.server.JobMonitor;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.tao.Parents;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.Scope;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Caller;
import dev.taorun.model.Target;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the state that the local user and all remote callers of one facade share. */
public final class Host implements AutoCloseable {
  private static final Duration SHARED_ANSWER_LIFE = Duration.ofSeconds(3);

  private final Plugins plugins;
  private final Settings settings;
  private final Sessions sessions;
  private final History history;
  private final Receipts receipts;
  private final KeyedSubmits keyedSubmits;
  private final Stores ownStores;
  private final Jobs.Recent sharedAnswers = Jobs.Recent.keptFor(SHARED_ANSWER_LIFE);
  private @Nullable CallerStores callerStores;

  public Host(Plugins plugins, Settings settings, Target defaultTarget) {
    this.plugins = plugins;
    this.settings = settings;
    this.sessions = new Sessions(plugins.platforms(), settings, defaultTarget);
    this.history = new History(settings.home(), settings.notices());
    this.receipts = new Receipts(settings.home());
    this.keyedSubmits = new KeyedSubmits(receipts);
    this.ownStores =
        new Stores(plugins.storage().all(), settings.environment(), settings.notices());
  }

  public Plugins plugins() {
    return plugins;
  }

  public Settings settings() {
    return settings;
  }

  KeyedSubmits keyedSubmits() {
    return keyedSubmits;
  }

  /** The jobs as this caller sees them. */
  public Jobs jobsOf(Caller caller, Consumer<String> notices) {
    return caller.isRemote()
        ? remoteJobs(
            new Scope(targetsOf(caller), Optional.of(caller.user())), caller.secrets(), notices)
        : new Jobs(
            sessions,
            secretsOfJob -> ownStores,
            history,
            settings,
            Optional.empty(),
            Jobs.Recent.keptFor(Duration.ZERO));
  }

  /** A remote caller's job is planned with its own credentials, and the host's endpoints. */
  Submitter submitterOf(Jobs jobs, Map<String, String> secrets, Parents parents) {
    Settings own =
        jobs.scope().isEmpty()
            ? settings
            : new Settings(
                callerStores().environment(secrets), settings.home(), jobs.settings().notices());
    return new Submitter(
        plugins, sessions, storesOf(jobs, secrets), history, own, new ActionResolver(own, parents));
  }

  Stores storesOf(Jobs jobs, Map<String, String> secrets) {
    return jobs.scope().isEmpty() ? ownStores : callerStores().with(secrets);
  }

  public Monitor monitor(Collection<Caller> callers, Monitor.Listener listener) {
    List<Target> targets =
        callers.stream().flatMap(caller -> targetsOf(caller).stream()).distinct().toList();
    return new JobMonitor(
        remoteJobs(new Scope(targets, Optional.empty()), Map.of(), settings.notices()),
        receipts,
        listener);
  }

  @Override
  public synchronized void close() {
    ownStores.close();
    if (callerStores != null) {
      callerStores.close();
    }
    sessions.close();
    plugins.close();
  }

  private Jobs remoteJobs(Scope scope, Map<String, String> secrets, Consumer<String> notices) {
    Settings own = new Settings(callerStores().environment(secrets), settings.home(), notices);
    return new Jobs(
        sessions,
        secretsOfJob -> callerStores().with(secrets.isEmpty() ? secretsOfJob.get() : secrets),
        history,
        own,
        Optional.of(scope),
        sharedAnswers);
  }

  private List<Target> targetsOf(Caller caller) {
    Target usual = sessions.defaultTarget();
    Stream<Target> asked =
        caller.namespaces().isEmpty()
            ? Stream.of(usual)
            : caller.namespaces().stream()
                .map(name -> new Target(usual.platform(), usual.context(), Optional.of(name)));
    return asked.map(target -> sessions.open(target).target()).distinct().toList();
  }

  private synchronized CallerStores callerStores() {
    if (callerStores == null) {
      callerStores = new CallerStores(plugins.storage().all(), settings);
    }
    return callerStores;
  }
}
