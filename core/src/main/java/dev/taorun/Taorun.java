package dev.taorun;

import dev.taorun.internal.host.Admission;
import dev.taorun.internal.host.Host;
import dev.taorun.internal.jobfile.JobSchema;
import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.results.MergedJob;
import dev.taorun.internal.results.ResultsDownload;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.results.StoredSeries;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.internal.tao.ActionCatalog;
import dev.taorun.internal.tracking.Cancellation;
import dev.taorun.internal.tracking.Explainer;
import dev.taorun.internal.tracking.HookDispatcher;
import dev.taorun.internal.tracking.JobLister;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.LogReader;
import dev.taorun.internal.tracking.RankAccess;
import dev.taorun.internal.tracking.Resumption;
import dev.taorun.internal.tracking.Tracker;
import dev.taorun.internal.tracking.Waiter;
import dev.taorun.model.ActionInfo;
import dev.taorun.model.Caller;
import dev.taorun.model.Check;
import dev.taorun.model.DownloadQuery;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.GpuPool;
import dev.taorun.model.JobHooks;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.MetricSeries;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Replica;
import dev.taorun.model.Result;
import dev.taorun.model.Target;
import dev.taorun.model.TransferProgress;
import dev.taorun.model.Value;
import dev.taorun.spi.Content;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Platform;
import dev.taorun.spi.StorageBackend;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * Submits, watches and cancels jobs. It is thread-safe. Closing it leaves the jobs running.
 *
 * <pre>{@code
 * try (Taorun taorun = Taorun.builder().build()) {
 *   JobId id = taorun.submit(JobSpec.builder().image(image).command("torchrun train.py").build());
 *   JobStatus end = taorun.await(id);
 * }
 * }</pre>
 *
 * <p>Any call may throw {@link CredentialException}, {@link PlatformException} or {@link
 * StorageException}, and one that takes an id may throw {@link JobNotFoundException}.
 */
public final class Taorun implements AutoCloseable {
  private final Host host;
  private final Caller caller;
  private final Jobs jobs;
  private final Admission admission;
  private final JobLoader loader;
  private final boolean platformChosen;

  private Taorun(Host host, Caller caller, Consumer<String> notices, boolean platformChosen) {
    this.host = host;
    this.caller = caller;
    this.jobs = host.jobsOf(caller, notices);
    this.admission = new Admission(host, caller, jobs);
    this.loader = new JobLoader(admission, jobs.settings().notices());
    this.platformChosen = platformChosen;
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns a view of this facade for a remote caller, limited to that caller's jobs, namespaces
   * and credentials. A call that goes beyond them throws {@link NotAllowedException}, and another
   * caller's job is reported as not found. The view is cheap to create, and need not be closed.
   */
  public Taorun as(Caller remote) {
    return as(remote, jobs.settings().notices());
  }

  /** As {@link #as(Caller)}, with a receiver for the warnings that concern its calls. */
  public Taorun as(Caller remote, Consumer<String> notices) {
    admission.requireLocal("act for another");
    return new Taorun(host, remote, notices, platformChosen);
  }

  /**
   * Starts to watch these callers' namespaces, with one watch for each. Until the monitor is
   * closed, reading a job sends no request to the platform unless the job has changed, and the
   * outcome and log tails of each caller's job are recorded as it ends.
   */
  public Monitor monitor(Collection<Caller> callers, Monitor.Listener listener) {
    admission.requireLocal("monitor jobs");
    return host.monitor(callers, listener);
  }

  /** Lists every installed plugin, followed by those that could not be loaded. */
  public List<PluginInfo> plugins() {
    admission.requireLocal("list the host's plugins");
    return host.plugins().describe();
  }

  /** The JSON Schema of a job file, with the options of the installed plugins. */
  public Value jobSchema() {
    return JobSchema.of(host.plugins().all().toList());
  }

  /**
   * Validates a job file, laid over the files that it extends and {@code defaults.yaml}.
   *
   * @throws InvalidInputException with every problem, each with its line
   */
  public JobSpec load(JobFile file) {
    return loader.load(file);
  }

  /**
   * Shows what {@link #submit} would create, without contacting the platform or recording anything.
   */
  public DryRun dryRun(JobSpec job) {
    Submitter.Preview preview = admission.dryRun(job);
    return new DryRun(preview.resources(), preview.summary());
  }

  /**
   * Creates the job and returns without waiting for it to start.
   *
   * @throws InvalidInputException with every problem; nothing was created
   */
  public JobId submit(JobSpec job) {
    return admission.submit(job);
  }

  /**
   * Like {@link #submit(JobSpec)}, but safe to repeat: the same job with the same key is created
   * only once, and every call returns the same id.
   *
   * @throws KeyReusedException if this caller has used the key for another job
   */
  public JobId submit(JobSpec job, String idempotencyKey) {
    return admission.submit(job, idempotencyKey);
  }

  /**
   * Returns a job file that continues an ended job from its outputs. Change it if you need to, then
   * load and submit it. Its declared secrets are read from the environment. Values that taorun
   * treated as secrets only because of their names are restored from this machine's history; a
   * remote caller must give them again.
   *
   * @throws InvalidInputException if the job has not ended, or stored nothing
   */
  public JobFile resumption(JobId id) {
    Resumption next = Resumption.of(jobs, id);
    return JobFile.of(next.keys(), next.completion());
  }

  /**
   * Gives access to earlier jobs, to show them, run them again or delete them.
   *
   * @since 0.2.0
   */
  public JobHistory history() {
    return new JobHistory(jobs);
  }

  /**
   * Gives access to stored groups of jobs. To run a sweep or a pipeline, use {@code
   * taorun-workflow}, which is built on this.
   *
   * @since 0.2.0
   */
  public JobGroups groups() {
    return new JobGroups(this, admission);
  }

  /** The same remote caller, with more secrets. */
  Taorun viewOf(Caller equipped) {
    return new Taorun(host, equipped, jobs.settings().notices(), platformChosen);
  }

  /**
   * Gives access to the inside of a running rank. A remote caller has none.
   *
   * @since 0.2.0
   */
  public RunningRank rank(JobId id, int rank) {
    admission.requireLocal("enter a rank");
    return new RankAccess(jobs.find(id), rank);
  }

  /**
   * Counts the default platform's GPUs, by type.
   *
   * @since 0.2.0
   */
  public List<GpuPool> gpus() {
    admission.requireLocal("count the GPUs");
    return jobs.sessions().open(jobs.sessions().defaultTarget()).gpus();
  }

  public JobStatus status(JobId id) {
    return new Tracker(jobs.find(id)).refresh().status();
  }

  /**
   * Explains why the job failed, or why it is stuck. The result is empty if the job is healthy,
   * complete or canceled, or if nothing is known of it.
   */
  public Optional<FailureAnalysis> failureAnalysis(JobId id) {
    return new Explainer(jobs.find(id)).explain();
  }

  /**
   * Checks the install, the plugins and the default platform. A problem is returned as a {@link
   * Check}, and is not thrown.
   */
  public List<Check> doctor() {
    return admission.doctorFor(JobSpec.builder().build()).examine(Optional.empty());
  }

  /**
   * Like {@link #doctor()}, but also checks what this job needs. If the job moves data, a
   * short-lived rank with no GPU tests access to that data.
   *
   * @throws InvalidInputException if the job itself is not valid
   */
  public List<Check> doctor(JobFile file) {
    JobSpec job = admission.admit(loader.loadDespiteUnsetSecrets(file));
    return admission
        .doctorFor(job)
        .examine(Optional.of(admission.submitterOf(job).withActionResolved(job)));
  }

  /** One entry per rank, in order. */
  public List<Replica> replicas(JobId id) {
    return new Tracker(jobs.find(id)).refresh().replicas();
  }

  /**
   * Lists the jobs in this context and namespace, and those that the history has for other
   * platforms, newest first.
   */
  public List<JobStatus> list(JobQuery query) {
    return new JobLister(jobs, query).list(!platformChosen);
  }

  /** Passes the log to the sink. A query that follows blocks until the job has ended. */
  public void logs(JobId id, LogQuery query, LogSink sink) throws InterruptedException {
    if (query.follow()) {
      follow(id, query, sink, status -> {});
    } else {
      new LogReader(jobs.find(id), query, sink).read();
    }
  }

  /**
   * Follows the log and the status together, and returns as {@link #await(JobId)} does.
   *
   * @param onChange is called on this thread with each new status. The last call comes after the
   *     end of the log
   */
  public JobStatus follow(JobId id, LogQuery query, LogSink sink, Consumer<JobStatus> onChange)
      throws InterruptedException {
    return new LogReader(jobs.find(id), query, sink).follow(onChange);
  }

  /**
   * Blocks until the job has ended and its ranks have stopped, or it is {@link JobState#UNKNOWN}.
   * If the platform becomes unreachable, it keeps trying for ten minutes.
   */
  public JobStatus await(JobId id) throws InterruptedException {
    return new Waiter(jobs.find(id), status -> {}, observation -> {}).await(Optional.empty());
  }

  /**
   * As {@link #await(JobId)}, for a limited time.
   *
   * @throws WaitTimeoutException if the job has not ended by then
   */
  public JobStatus await(JobId id, Duration timeout) throws InterruptedException {
    return new Waiter(jobs.find(id), status -> {}, observation -> {}).await(Optional.of(timeout));
  }

  /**
   * Watches the job on a thread of its own, which does not keep the program from exiting, and calls
   * the hooks on it. Cancelling the result ends the watch, not the job.
   *
   * @return the job's last status, as {@link #await(JobId)} gives it, once the last hook has run
   */
  public Future<JobStatus> watch(JobId id, JobHooks hooks) {
    return HookDispatcher.watch(jobs.find(id), hooks);
  }

  /** The actions of the skill bank that {@code TAO_SKILL_BANK_PATH} names. */
  public List<ActionInfo> actions() {
    return ActionCatalog.all(jobs.settings());
  }

  public ActionInfo action(String name) {
    return ActionCatalog.find(name, jobs.settings());
  }

  /**
   * Asks the job to stop, and returns while its ranks may still be stopping. A job that has ended
   * is left as it is, and one that is still being submitted never starts. If every rank turns out
   * to have finished before the stop reached it, the job is {@link JobState#COMPLETE} after all.
   *
   * @return the status after the call
   */
  public JobStatus cancel(JobId id) {
    return new Cancellation(jobs.find(id)).run();
  }

  /**
   * Lists the output files that are stored so far, sorted by path. The list is empty for a job that
   * stores nothing.
   */
  public List<Result> results(JobId id) {
    return jobs.find(id).storedJob().map(StoredJob::results).orElse(List.of());
  }

  /**
   * The bytes of one of the {@link #results}, or of a link to one; empty if the job has none at
   * this path.
   */
  public Optional<Content> result(JobId id, String path) {
    return jobs.find(id).storedJob().flatMap(job -> job.content(path));
  }

  /** Returns the training's metrics for each epoch that TAO's status file has reported so far. */
  public List<EpochMetrics> metrics(JobId id) {
    return jobs.find(id).storedJob().map(StoredJob::metrics).orElse(List.of());
  }

  /**
   * Returns the history of each metric that the job has reported so far, sorted by name.
   *
   * @param maxPoints the most points to give of one metric, from 10 up. Up to 1,500 cost only a
   *     small read
   * @since 0.2.0
   */
  public List<MetricSeries> series(JobId id, int maxPoints) {
    return StoredSeries.read(jobs.find(id).storedJob(), maxPoints);
  }

  /**
   * Downloads the job's outputs into a folder, and recreates their symbolic links. A file that an
   * earlier call downloaded is skipped if it has changed neither locally nor in the store.
   *
   * @param onProgress called often, and from several threads
   * @return the files that the folder now has
   */
  public List<Result> download(JobId id, Path folder, Consumer<TransferProgress> onProgress) {
    return download(id, DownloadQuery.all(), folder, onProgress);
  }

  /**
   * As {@link #download(JobId, Path, Consumer)}, for some of the outputs.
   *
   * @since 0.2.0
   */
  public List<Result> download(
      JobId id, DownloadQuery query, Path folder, Consumer<TransferProgress> onProgress) {
    StoredJob stored = jobs.find(id).requireResults();
    return new ResultsDownload(stored, folder, jobs.settings().notices()).run(query, onProgress);
  }

  /**
   * The outputs of all ranks as one tree.
   *
   * @throws InvalidInputException if the job stores no results
   * @since 0.2.0
   */
  public MergedResults mergedResults(JobId id) {
    return new MergedJob(jobs.find(id).requireResults(), jobs.settings().notices());
  }

  @Override
  public void close() {
    if (!caller.isRemote()) {
      host.close();
    }
  }

  /**
   * Builds a {@link Taorun}. Plugins are found by ServiceLoader and under {@code TAORUN_PLUGINS}.
   * If you add a platform, a launcher or a storage backend here, the installed plugins of that kind
   * are not used.
   */
  public static final class Builder {
    private final List<Platform> platforms = new ArrayList<>();
    private final List<DistributedLauncher> launchers = new ArrayList<>();
    private final List<StorageBackend> storage = new ArrayList<>();
    private final List<JobPolicy> policies = new ArrayList<>();
    private Map<String, String> environment = System.getenv();
    private Optional<String> defaultPlatform = Optional.empty();
    private Optional<String> context = Optional.empty();
    private Optional<String> namespace = Optional.empty();
    private Consumer<String> notices =
        message -> System.getLogger("dev.taorun").log(System.Logger.Level.WARNING, message);

    private Builder() {}

    /** Adds a platform. The first one added is the default. */
    public Builder platform(Platform platform) {
      platforms.add(platform);
      return this;
    }

    public Builder launcher(DistributedLauncher launcher) {
      launchers.add(launcher);
      return this;
    }

    public Builder storage(StorageBackend backend) {
      storage.add(backend);
      return this;
    }

    /** Adds a policy to those that are installed. */
    public Builder policy(JobPolicy policy) {
      policies.add(policy);
      return this;
    }

    /** The variables to read in place of the process's own. */
    public Builder environment(Map<String, String> variables) {
      environment = Map.copyOf(variables);
      return this;
    }

    /**
     * The platform for jobs that name none, and for ids that the history does not know. It also
     * limits {@link Taorun#list} to that platform.
     */
    public Builder defaultPlatform(String id) {
      defaultPlatform = Optional.of(id);
      return this;
    }

    public Builder context(String name) {
      context = Optional.of(name);
      return this;
    }

    /** The namespace for jobs that name none, and for ids that the history does not know. */
    public Builder namespace(String name) {
      namespace = Optional.of(name);
      return this;
    }

    /** Receives warnings, from any thread. They go to {@link System.Logger} otherwise. */
    public Builder notices(Consumer<String> receiver) {
      notices = receiver;
      return this;
    }

    /** Builds the facade without connecting to anything. */
    public Taorun build() {
      Settings settings = Settings.of(environment, notices);
      Plugins.Given given = new Plugins.Given(platforms, launchers, storage, policies);
      Host host = new Host(Plugins.of(given, settings), settings, target(settings));
      return new Taorun(host, Caller.local(), notices, defaultPlatform.isPresent());
    }

    private Target target(Settings settings) {
      String platform =
          defaultPlatform
              .or(() -> platforms.stream().findFirst().map(Platform::id))
              .or(() -> settings.variable("TAORUN_PLATFORM"))
              .orElse("kubernetes");
      return new Target(platform, context, namespace);
    }
  }
}
