package dev.taorun.http.internal;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.JobFile;
import dev.taorun.Json;
import dev.taorun.PlatformException;
import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Value;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Serves the routes that create a job. */
@Singleton
final class JobReplies {
  /** YAML's aliases and a spec's indexes let a small file stand for a large one. */
  private static final Pattern MAY_EXPAND = Pattern.compile("[\\s,\\[{]\\*[^\\s.]|\\[\\d{3,4}]");

  private final GroupReplies groups;
  private final MemoryBudget budget = new MemoryBudget();

  @Inject
  JobReplies(GroupReplies groups) {
    this.groups = groups;
  }

  void submit(Call call) throws IOException {
    boolean dryRun = isDryRun(call);
    try (MemoryBudget.Share share = budget.emptyShare()) {
      JobFile file = fileOf(call, bodyOf(call, share));
      if (call.workflows().isGroup(file)) {
        groups.submit(call, file);
      } else {
        create(call, file, dryRun);
      }
    }
  }

  void resume(Call call) throws IOException {
    if (call.group().isEmpty()) {
      createFromEarlier(call, call.taorun()::resumption);
      return;
    }
    isDryRun(call);
    try (MemoryBudget.Share share = budget.emptyShare()) {
      String changes = bodyOf(call, share);
      share.growTo(Call.MAX_BODY_BYTES);
      groups.resume(call, changes.isBlank() ? JobFile.empty() : fileOf(call, changes));
    }
  }

  void rerun(Call call) throws IOException {
    createFromEarlier(call, call.taorun().history()::repetition);
  }

  private void createFromEarlier(Call call, Function<JobId, JobFile> derivation)
      throws IOException {
    boolean dryRun = isDryRun(call);
    try (MemoryBudget.Share share = budget.emptyShare()) {
      String changes = bodyOf(call, share);
      // The stored job may be of any size.
      share.growTo(Call.MAX_BODY_BYTES);
      JobFile earlier = derivation.apply(call.jobId());
      create(call, changes.isBlank() ? earlier : earlier.with(fileOf(call, changes)), dryRun);
    }
  }

  private static String bodyOf(Call call, MemoryBudget.Share share) throws IOException {
    long stated = call.context().req().getContentLengthLong();
    share.growTo(stated < 0 ? Call.MAX_BODY_BYTES : stated);
    String body = call.body();
    if (MAY_EXPAND.matcher(body).find()) {
      share.growTo(Call.MAX_BODY_BYTES);
    }
    return body;
  }

  private static boolean isDryRun(Call call) {
    if (call.query("dry_run").flag("dry_run")) {
      call.markAsDryRun();
    }
    return call.isDryRun();
  }

  private static void create(Call call, JobFile file, boolean dryRun) {
    Taorun taorun = call.taorun();
    JobSpec job = taorun.load(file);
    if (dryRun) {
      call.json(taorun.dryRun(job).toJson());
      return;
    }
    String key = call.context().header("Idempotency-Key");
    JobId id = key == null ? taorun.submit(job) : taorun.submit(job, key);
    call.created(id);
    call.idInPath().ifPresent(earlier -> call.addToAudit("from", Value.of(earlier.value())));
    call.context().status(HttpStatus.CREATED).header("Location", "/v1/jobs/" + id);
    call.json(Json.status(statusOf(taorun, id)));
  }

  /**
   * Falls back to Pending if the status cannot be read. The job already exists, so an error would
   * only make the caller submit it again.
   */
  private static JobStatus statusOf(Taorun taorun, JobId id) {
    try {
      return taorun.status(id);
    } catch (PlatformException e) {
      return JobStatus.builder(id, JobState.PENDING, "The job was submitted").build();
    }
  }

  /**
   * Also looks at the body to choose between JSON and YAML, because curl labels every body as a
   * form unless it is told otherwise.
   */
  private static JobFile fileOf(Call call, String body) {
    String type = requireNonNullElse(call.context().contentType(), "");
    boolean json =
        type.contains("json") || (!type.contains("yaml") && body.stripLeading().startsWith("{\""));
    return json ? JobFile.parseJson(body) : JobFile.parseYaml(body);
  }
}
