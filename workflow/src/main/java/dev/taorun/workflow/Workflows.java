package dev.taorun.workflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.taorun.DryRun;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.JobGroup;
import dev.taorun.Json;
import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Value;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Values;
import dev.taorun.workflow.definition.Definition;
import dev.taorun.workflow.definition.Rehearsal;
import dev.taorun.workflow.drive.Driver;
import dev.taorun.workflow.drive.Logbook;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs sweeps and pipelines. It is thread-safe.
 *
 * <pre>{@code
 * Group sweep = new Workflows(taorun).submit(JobFile.read(Path.of("sweep.yaml")));
 * sweep.drive(System.out::println);
 * JobId best = sweep.best().orElseThrow();
 * }</pre>
 *
 * @since 0.2.0
 */
public final class Workflows {
  private static final int READS_AT_ONCE = 8;

  private final Taorun taorun;

  public Workflows(Taorun taorun) {
    this.taorun = taorun;
  }

  /** {@link Taorun#jobSchema}, with the keys {@code sweep} and {@code steps}. */
  public Value jobSchema() {
    Value.Mapping schema = Values.mapping(taorun.jobSchema());
    Map<String, Value> keys =
        new LinkedHashMap<>(Values.mapping(schema.get("properties").orElseThrow()).entries());
    try (InputStream own = requireNonNull(Workflows.class.getResourceAsStream("schema.yaml"))) {
      keys.putAll(Values.mapping(Json.parseYaml(new String(own.readAllBytes(), UTF_8))).entries());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return schema.with("properties", new Value.Mapping(keys));
  }

  /** Whether the file, or one that it extends, has {@code sweep} or {@code steps}. */
  public boolean isGroup(JobFile file) {
    return Definition.describesGroup(
        file.keys().get("extends").isPresent() ? taorun.groups().withInherited(file) : file);
  }

  /**
   * Validates every step and every parameter, and creates nothing.
   *
   * @return what the first job of each step would create, by the step's name. That name is empty
   *     for a plain sweep
   */
  public Map<String, DryRun> dryRun(JobFile file) {
    JobFile whole = taorun.groups().withInherited(file);
    return Rehearsal.of(taorun, whole, Definition.read(whole)).plans();
  }

  /**
   * Validates the group and stores it under the results root. No job starts until it is {@link
   * Group#drive driven}.
   *
   * @throws InvalidInputException with every problem; nothing was stored
   */
  public Group submit(JobFile file) {
    return submit(file, Optional.empty());
  }

  /** As {@link #submit(JobFile)}, but the same file with the same key is stored only once. */
  public Group submit(JobFile file, String idempotencyKey) {
    return submit(file, Optional.of(idempotencyKey));
  }

  private Group submit(JobFile file, Optional<String> key) {
    JobFile whole = taorun.groups().withInherited(file);
    Definition definition = Definition.read(whole);
    List<JobSpec> jobs = Rehearsal.of(taorun, whole, definition).jobs();
    String name =
        whole.keys().get("name").orElse(null) instanceof Value.Scalar given
            ? given.text()
            : definition.isPipeline() ? "pipeline" : "sweep";
    JobGroup stored = taorun.groups().create(name, whole, jobs, key);
    new Logbook(stored).begin(Driver.plannerOf(stored, definition).start(List.of()));
    return new Group(taorun, stored);
  }

  /** Returns empty for the id of a plain job, which costs no request. */
  public Optional<Group> find(JobId id) {
    return taorun.groups().find(id).map(stored -> new Group(taorun, stored));
  }

  /** The groups that the history has. */
  public List<Group> known() {
    return taorun.groups().known().stream().map(stored -> new Group(taorun, stored)).toList();
  }

  /**
   * Lists the jobs as {@link Taorun#list} does, together with the groups that the history has or
   * that those jobs belong to.
   */
  public List<JobStatus> list(JobQuery query) {
    List<JobStatus> jobs = taorun.list(query);
    Stream<Group> named =
        jobs.stream()
            .map(job -> job.labels().getOrDefault(JobStatus.GROUP_LABEL, ""))
            .filter(id -> id.matches("[a-z][-a-z0-9]{0,30}[a-z0-9]"))
            .distinct()
            .flatMap(this::findQuietly);
    Map<JobId, Group> groups =
        Stream.concat(known().stream(), named)
            .collect(toMap(Group::id, group -> group, (first, again) -> first));
    return Stream.concat(
            Parallel.map(List.copyOf(groups.values()), READS_AT_ONCE, Group::summary).stream()
                .filter(query::matches),
            jobs.stream())
        .sorted(
            comparing((JobStatus job) -> job.createdAt().orElse(Instant.EPOCH))
                .reversed()
                .thenComparing(job -> job.jobId().value()))
        .toList();
  }

  /**
   * Someone else's group may lie in a store that this user cannot read. Its jobs are listed all the
   * same.
   */
  private Stream<Group> findQuietly(String id) {
    try {
      return find(new JobId(id)).stream();
    } catch (TaorunException e) {
      return Stream.empty();
    }
  }
}
