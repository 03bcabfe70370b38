package dev.taorun;

import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.LogLine;
import dev.taorun.model.LogQuery;
import dev.taorun.model.LogSink;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Option;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.spi.RankObservation;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A platform whose jobs are whatever the test says they are. */
final class FakePlatform implements Platform, Platform.Session {
  final Map<JobId, Observation> jobs = new HashMap<>();
  final Map<Integer, List<String>> logs = new HashMap<>();
  final List<Launch> launches = new ArrayList<>();
  Runnable onSubmit = () -> {};
  boolean logsAreDown;

  Taorun.Builder facade(Path home, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("TAORUN_HOME", home.toString());
    return Taorun.builder().platform(this).environment(environment).notices(notice -> {});
  }

  /** Makes the job's ranks exit with these codes. */
  void exit(JobId id, int... codes) {
    Observation.Builder job = Observation.builder(id, codes.length, Instant.EPOCH);
    for (int rank = 0; rank < codes.length; rank++) {
      job.rank(
          RankObservation.builder(rank, "pod-" + rank)
              .startedAt(Instant.EPOCH)
              .exitCode(codes[rank])
              .build());
    }
    jobs.put(id, job.build());
  }

  @Override
  public String id() {
    return "fake";
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.CONTAINERS);
  }

  @Override
  public List<Option<?>> options() {
    return List.of(Option.duration("patience", "How long to wait"));
  }

  @Override
  public Session open(PlatformContext context) {
    return this;
  }

  @Override
  public Target target() {
    return Target.of(id());
  }

  @Override
  public Placement place(JobId id, JobSpec job) {
    return Placement.builder(
            Collections.nCopies(job.numNodes(), "host"), "INDEX", "/files", "/work")
        .build();
  }

  @Override
  public Plan plan(Launch launch) {
    return new Plan() {
      @Override
      public List<Value> resources() {
        return List.of(Value.ofTexts(launch.main().variables()));
      }

      @Override
      public void submit() {
        onSubmit.run();
        launches.add(launch);
        jobs.put(
            launch.id(),
            Observation.builder(launch.id(), launch.job().numNodes(), Instant.EPOCH).build());
      }
    };
  }

  @Override
  public Optional<Observation> observe(JobId id) {
    return Optional.ofNullable(jobs.get(id));
  }

  @Override
  public List<Observation> list(JobQuery query) {
    return List.copyOf(jobs.values());
  }

  @Override
  public boolean logs(JobId id, RankObservation rank, LogQuery query, LogSink sink) {
    if (logsAreDown) {
      throw PlatformException.unreachable("the node is busy", null);
    }
    List<String> lines = logs.getOrDefault(rank.rank(), List.of());
    lines.stream()
        .skip(Math.max(0, lines.size() - query.tail().orElse(lines.size())))
        .forEach(text -> sink.accept(LogLine.of(rank.rank(), text)));
    return true;
  }

  @Override
  public Optional<Map<String, String>> secrets(JobId id) {
    return Optional.of(launches.get(launches.size() - 1).main().secretVariables());
  }

  @Override
  public void cancel(JobId id) {
    jobs.remove(id);
  }
}
