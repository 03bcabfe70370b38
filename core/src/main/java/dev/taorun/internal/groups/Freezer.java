package dev.taorun.internal.groups;

import dev.taorun.InvalidInputException;
import dev.taorun.KeyReusedException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.PackedArchive;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.callers.KeyedSubmits;
import dev.taorun.internal.history.GroupRecord;
import dev.taorun.internal.history.GuessedSecrets;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.submit.JobIds;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.internal.text.Document;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.text.TextFiles;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.tracking.Scope;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Deposit;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Values;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Stores all that a group needs from this machine, so that any machine can continue it.
 *
 * @param members validated jobs that together use every workdir, spec file and secret of the file
 * @param submitters gives the credentials with which a job would be submitted
 */
public record Freezer(Jobs jobs, List<JobSpec> members, Function<JobSpec, Submitter> submitters) {
  /** The keys whose values are paths, also in a step and among a sweep's parameters. */
  private static final Pattern PATH_KEY =
      Pattern.compile(
          "(?:steps\\.[^.]+\\.)?(?:sweep\\.parameters\\.)?(workdir|spec_file)(?:\\[\\d+])?");

  /** A stored group, with the secrets that its file lacks. */
  public record Frozen(StoredGroup group, Map<String, String> secrets) {
    @Override
    public String toString() {
      return group.record().id().value();
    }
  }

  private record Place(Target target, Location root) {}

  /** The results root that all members share. */
  public Location root() {
    return place().root();
  }

  /** With the same key, it stores the group only once. */
  public Frozen create(
      Value.Mapping keys, Path base, String name, Optional<String> idempotencyKey) {
    prepare();
    Place place = place();
    Optional<String> owner = jobs.scope().flatMap(Scope::owner);
    JobId id =
        JobIds.forGroup(
            name,
            KeyedSubmits.requestOf(
                    owner,
                    idempotencyKey.orElseGet(() -> UUID.randomUUID().toString()),
                    members.get(0))
                .key());
    StoredGroup group =
        new StoredGroup(
            jobs,
            new GroupRecord(
                id,
                place.target(),
                owner,
                ResultsLayout.of(place.root(), id).folder(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                members.get(0).labels()));
    Sealer sealer = new Sealer();
    FrozenFile file = freeze(keys, base, group, sealer);
    Map<String, String> secrets = sealer.secretsIn(file);
    group.use(credentialsAnd(secrets));
    if (!group.createFile(file)
        && !YamlWriter.write(group.file().keys()).equals(YamlWriter.write(file.keys()))) {
      throw new KeyReusedException();
    }
    if (jobs.history().groups().find(id).isEmpty()) {
      keep(group, secrets);
      jobs.history().groups().add(group.record());
    }
    return new Frozen(group, secrets);
  }

  public Frozen replace(StoredGroup group, Value.Mapping keys, Path base) {
    prepare();
    if (!place().equals(new Place(group.record().target(), group.root().asFolder()))) {
      throw new InvalidInputException(
          "",
          "The group %s runs on %s, with its results in %s, and cannot move."
              .formatted(group.record().id(), group.record().target(), group.root()));
    }
    Sealer sealer = new Sealer();
    FrozenFile file = freeze(keys, base, group, sealer);
    Map<String, String> secrets = sealer.secretsIn(file);
    group.use(credentialsAnd(secrets));
    group.replaceFile(file);
    keep(group, secrets);
    return new Frozen(group, secrets);
  }

  /**
   * Two names with one value share a token, but a store knows its credentials by their own names.
   */
  private Map<String, String> credentialsAnd(Map<String, String> secrets) {
    Map<String, String> all = new HashMap<>(members.get(0).secrets());
    all.putAll(secrets);
    return all;
  }

  /**
   * A server keeps no secret on its disk. The local user's guessed secrets are kept as a job's are.
   */
  private void keep(StoredGroup group, Map<String, String> secrets) {
    GroupRecord record = group.record();
    if (jobs.scope().isPresent()) {
      group
          .session()
          .deposit(
              new Deposit(
                  record.id(), record.owner().orElseThrow(), record.folder(), group.deposited()));
      return;
    }
    Map<String, String> guessed = new HashMap<>(secrets);
    guessed.values().removeAll(jobs.settings().environment().values());
    members.forEach(job -> guessed.values().removeIf(new Secrets(job.secrets())::appearIn));
    members.forEach(job -> guessed.values().removeAll(job.secrets().values()));
    jobs.history()
        .keep(record.id(), new GuessedSecrets(guessed, Optional.empty(), Optional.empty()));
  }

  private FrozenFile freeze(Value.Mapping keys, Path base, StoredGroup group, Sealer sealer) {
    Map<Path, String> tokens = new HashMap<>();
    Map<String, Value> specFiles = new LinkedHashMap<>();
    for (JobSpec job : members) {
      Submitter submitter = submitters.apply(job);
      sealer.add(submitter.secretsOf(job));
      job.workdir()
          .ifPresent(
              path ->
                  tokens.computeIfAbsent(
                      path,
                      unused ->
                          storeWorkdir(
                              job,
                              submitter.stores().forJob(group.session(), group.record().id()),
                              group.root())));
      job.specFile()
          .ifPresent(path -> tokens.computeIfAbsent(path, unused -> embed(path, specFiles)));
    }
    Value portable =
        SpecTree.mapScalars(
            keys,
            "",
            (key, scalar) ->
                PATH_KEY.matcher(key).matches() && !scalar.isNull()
                    ? Value.of(
                        tokens.getOrDefault(base.resolve(scalar.text()).normalize(), scalar.text()))
                    : scalar);
    return sealer.seal(new FrozenFile(Values.mapping(portable), new Value.Mapping(specFiles)));
  }

  private String storeWorkdir(JobSpec job, Stores stores, Location root) {
    try (PackedArchive archive = Archive.of(Workdir.scan(job, jobs.settings()).orElseThrow())) {
      archive.store(stores, root);
      return FrozenFile.token("workdir", archive.sha256());
    }
  }

  private static String embed(Path file, Map<String, Value> specFiles) {
    String fileName = String.valueOf(file.getFileName());
    boolean json = fileName.toLowerCase(Locale.ROOT).endsWith(".json");
    String name =
        specFiles.size()
            + "-"
            + fileName.replaceAll("^\\d+-|\\.\\w*$", "").replaceAll("[^\\w-]", "_")
            + ".yaml";
    specFiles.put(
        name, Document.parse(TextFiles.read(file), json, "spec_file", file.toString()).root());
    return FrozenFile.token("spec_file", name);
  }

  private void prepare() {
    members.forEach(job -> jobs.sessions().open(jobs.sessions().targetOf(job)).prepare(job));
  }

  private Place place() {
    List<Place> places = members.stream().map(this::placeOf).distinct().toList();
    if (places.size() > 1) {
      throw new InvalidInputException(
          "",
          "All jobs of a sweep or a pipeline must have the same platform, namespace and results_root.");
    }
    return places.get(0);
  }

  private Place placeOf(JobSpec job) {
    Target target = jobs.sessions().targetOf(job);
    Platform.Session session = jobs.sessions().open(target);
    Submitter submitter = submitters.apply(job);
    String uri =
        job.resultsRoot()
            .or(
                () ->
                    submitter
                        .settings()
                        .defaultResultsRoot(
                            session.place(new JobId("group"), job), submitter.stores()))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "results_root",
                        "a sweep or a pipeline keeps its state there; set it, or set "
                            + Settings.RESULTS_ROOT));
    Location root;
    try {
      root = submitter.stores().usable(uri).asFolder();
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("results_root", String.valueOf(e.getMessage()));
    }
    if (root.scheme().equals(FileStorage.SCHEME)
        && !jobs.sessions().platformOf(target).clientSeesJobFolders()) {
      throw new InvalidInputException(
          "results_root",
          "a sweep or a pipeline must read its jobs' results, and cannot read a volume; use an object store");
    }
    return new Place(session.target(), root);
  }
}
