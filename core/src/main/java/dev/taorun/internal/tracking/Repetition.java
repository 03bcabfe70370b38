package dev.taorun.internal.tracking;

import dev.taorun.InvalidInputException;
import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.history.KeptCode;
import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.Content;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Describes a job as it was submitted, to show it or to run it again. */
public record Repetition(Jobs jobs, JobId id) {
  private static final String WORKDIR = "workdir";
  private static final String SPEC_FILE = "spec_file";

  /** A longer row of stars is the job's own, such as a banner. */
  private static final Pattern MASK =
      Pattern.compile("(?<!\\*)" + Pattern.quote(Secrets.MASK) + "(?!\\*)");

  /** The job's keys, without its secrets. */
  public Value.Mapping submitted() {
    return jobs.find(id)
        .spec()
        .map(JobWriter::concise)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "",
                    "Job "
                        + id
                        + " was submitted elsewhere and stores no results, so its job file is not known here."));
  }

  /** The same job again, with the workdir and the spec file that it had. */
  public Resumption again() {
    Value.Mapping keys = submitted();
    // The folder does not exist. It stands for a lost workdir until the user names another.
    Path lost = Workdir.keptUnder(jobs.settings().home()).resolve(id.value());
    if (jobs.scope().isEmpty()) {
      keys = withKeptFiles(keys, lost);
    }
    if (keys.get("resume_from").isPresent()) {
      jobs.notices()
          .accept(
              "Job "
                  + id
                  + " resumed another, and so does this one. --set resume_from= starts from nothing.");
    }
    Resumption next = Resumption.withSecrets(jobs, id, keys);
    return new Resumption(next.keys(), job -> requireWhole(next.completion().apply(job), lost));
  }

  private Value.Mapping withKeptFiles(Value.Mapping keys, Path lost) {
    Value.Mapping kept =
        keys.get(WORKDIR).isPresent()
            ? keys.with(WORKDIR, Value.of(workdir().orElse(lost).toString()))
            : keys;
    Optional<Path> specFile = jobs.history().code().specFileOf(id);
    if (specFile.isEmpty() && keys.get(SPEC_FILE).isPresent()) {
      jobs.notices()
          .accept("This machine has no copy of the job's spec_file, so it is read as it is now.");
    }
    return specFile.map(file -> kept.with(SPEC_FILE, Value.of(file.toString()))).orElse(kept);
  }

  private Optional<Path> workdir() {
    KeptCode code = jobs.history().code();
    try {
      Optional<String> known = code.archiveOf(id);
      Optional<Path> local = known.isPresent() ? code.unpacked(known.get()) : Optional.empty();
      return local.isPresent() ? local : fromResults(code);
    } catch (IOException e) {
      throw new TaorunException(
          "Cannot get back the workdir of " + id + ": " + IoErrors.describe(e), e);
    }
  }

  private Optional<Path> fromResults(KeptCode code) throws IOException {
    TrackedJob job = jobs.find(id);
    Optional<StoredJob> stored = job.resultsDir().flatMap(job.results()::at);
    Optional<String> sha256 = stored.flatMap(StoredJob::workdirArchive);
    Optional<Content> archive = sha256.flatMap(name -> stored.orElseThrow().blob(name));
    if (archive.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream content = archive.get().open(0, archive.get().size())) {
      code.add(sha256.orElseThrow(), content);
    }
    return code.unpacked(sha256.orElseThrow());
  }

  private JobSpec requireWhole(JobSpec job, Path lost) {
    List<Problem> problems = new ArrayList<>();
    if (job.workdir().equals(Optional.of(lost))) {
      problems.add(
          Problem.of(
              WORKDIR,
              "the code that "
                  + id
                  + " ran is kept neither on this machine nor in the results root; to run a folder as it is now, name it with --set workdir=FOLDER"));
    }
    Map<String, String> texts = new LinkedHashMap<>(Map.of("command", ActionResolver.textOf(job)));
    job.spec()
        .map(SpecTree::texts)
        .ifPresent(spec -> spec.forEach((key, text) -> texts.put("spec." + key, text)));
    texts.forEach(
        (key, text) -> {
          if (MASK.matcher(text).find()) {
            problems.add(Problem.of(key, "held a secret, which was not stored; give it again"));
          }
        });
    if (!problems.isEmpty()) {
      throw new InvalidInputException(problems);
    }
    return job;
  }
}
