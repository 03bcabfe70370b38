package dev.taorun.platform.kubernetes;

import static java.util.Comparator.comparing;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Check;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.Problem;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.model.Target;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.config.ClusterChoice;
import dev.taorun.platform.kubernetes.config.ClusterLocator;
import dev.taorun.platform.kubernetes.inside.PodProcess;
import dev.taorun.platform.kubernetes.inside.PodTunnel;
import dev.taorun.platform.kubernetes.logs.PodLog;
import dev.taorun.platform.kubernetes.manifest.KubernetesOptions;
import dev.taorun.platform.kubernetes.manifest.Manifests;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.manifest.NamingRules;
import dev.taorun.platform.kubernetes.observe.Ending;
import dev.taorun.platform.kubernetes.observe.JobObserver;
import dev.taorun.platform.kubernetes.observe.JobSecrets;
import dev.taorun.platform.kubernetes.observe.JobWatch;
import dev.taorun.platform.kubernetes.observe.NamespaceWatch;
import dev.taorun.platform.kubernetes.preflight.ClusterChecks;
import dev.taorun.platform.kubernetes.submit.ClusterFacts;
import dev.taorun.platform.kubernetes.submit.Deposits;
import dev.taorun.platform.kubernetes.submit.GpuCensus;
import dev.taorun.platform.kubernetes.submit.JobCanceler;
import dev.taorun.platform.kubernetes.submit.KubernetesPlan;
import dev.taorun.spi.Changes;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.Deposit;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import dev.taorun.spi.Tunnel;
import dev.taorun.spi.Watch;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A session with one namespace of one cluster. It connects on first use. */
final class KubernetesSession implements Platform.Session {

  private final PlatformContext context;
  private final ClusterChoice choice;
  private final ClusterFacts facts = new ClusterFacts(this::client);
  private @Nullable KubeClient client;

  KubernetesSession(PlatformContext context) {

    this.context = context;
    this.choice = ClusterLocator.choose(context);
    List<Problem> problems = NamingRules.checkNamespace(choice.namespace());
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
  }

  @Override
  public Target target() {
    return new Target(
        KubernetesOptions.PLATFORM_ID, choice.context(), Optional.of(choice.namespace()));
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    return Manifests.placement(id, job);
  }

  @Override
  public void expectSubmit(JobSpec job) {
    facts.readAhead(job);
  }

  @Override
  public Platform.Plan plan(Launch launch) {
    return new KubernetesPlan(
        Manifests.of(launch, choice.namespace()), launch, this::client, facts, context::notice);
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    return new JobObserver(client()).observe(id);
  }

  @Override
  public List<Observation> list(JobQuery query) {
    return new JobObserver(client()).list(query);
  }

  @Override
  public Optional<Observation> findByRequest(String key) {
    return list(JobQuery.all().withLabel(Marks.REQUEST_LABEL, key)).stream()
        .min(comparing(Observation::submitIsUnfinished));
  }

  @Override
  public Changes.Feed watchAll(Changes changes) {
    return new NamespaceWatch(client(), changes);
  }

  @Override
  public Watch watch(JobId id) {
    return new JobWatch(client(), id);
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    return new PodLog(client(), rank, sink).read(query);
  }

  @Override
  public Optional<Instant> lastOutputAt(JobId id, RankObservation rank) {
    return PodLog.lastOutputAt(client(), rank);
  }

  @Override
  public RankProcess exec(
      JobId id, RankObservation rank, List<String> command, StandardStreams streams) {
    return PodProcess.start(client(), rank.name(), command, streams, context::notice);
  }

  @Override
  public Tunnel tunnel(JobId id, RankObservation rank, int port) {
    return PodTunnel.open(client(), rank.name(), port);
  }

  @Override
  public void deposit(Deposit deposit) {
    new Deposits(client()).put(deposit);
  }

  @Override
  public Optional<Deposit> findDeposit(JobId group) {
    return new Deposits(client()).find(group);
  }

  @Override
  public void withdrawDeposit(JobId group) {
    new Deposits(client()).remove(group);
  }

  @Override
  public List<GpuPool> gpus() {
    return GpuCensus.take(client(), context::notice).pools();
  }

  @Override
  public Optional<Map<String, String>> secrets(JobId id) {
    return new JobSecrets(client()).read(id);
  }

  @Override
  public void cancel(JobId id) {
    new JobCanceler(client()).cancel(id);
  }

  @Override
  public void discard(JobId id) {
    new JobCanceler(client()).discard(id);
  }

  @Override
  public void stopReplacing(JobId id) {
    new JobCanceler(client()).stopReplacing(id);
  }

  @Override
  public void stopEnded(Observation job, JobState state) {
    new JobCanceler(client()).stopEnded(job.jobId(), Ending.of(job, state));
  }

  @Override
  public List<Check> checkTarget(CheckRequest request) {
    return new ClusterChecks(client(), target()).run(request.job());
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
    }
  }

  private synchronized KubeClient client() {
    if (client == null) {
      client = new KubeClient(choice.access().get(), choice.namespace());
    }
    return client;
  }
}
