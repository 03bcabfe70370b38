package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.Taorun;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.Value;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.Workflows;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One request from an authenticated caller. */
final class Call {
  static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_NOTICES = 4;
  private static final int MAX_NOTICE_LENGTH = 400;

  /** Maps each credential header to the environment variable that it stands for. */
  private static final Map<String, String> KEY_HEADERS =
      Map.of(
          "Taorun-Access-Key",
          "ACCESS_KEY",
          "Taorun-Secret-Key",
          "SECRET_KEY",
          "Taorun-Session-Token",
          "AWS_SESSION_TOKEN");

  private final Context context;
  private final Caller caller;
  private final Taorun host;
  private final Taorun taorun;
  private final Set<String> notices = new HashSet<>();
  private Optional<JobId> created = Optional.empty();
  private final Map<String, Value> auditDetails = new LinkedHashMap<>();
  private boolean dryRun;
  private boolean headersAreFinal;

  Call(Context context, Caller known, Taorun host) {
    Caller.Builder withKeys = known.toBuilder();
    KEY_HEADERS.forEach(
        (header, variable) ->
            Optional.ofNullable(context.header(header))
                .filter(value -> !value.isEmpty())
                .ifPresent(value -> withKeys.secret(variable, value)));
    this.context = context;
    this.caller = withKeys.build();
    this.host = host;
    this.taorun = host.as(caller, this::notice);
  }

  Context context() {
    return context;
  }

  Caller caller() {
    return caller;
  }

  /** The facade, restricted to what this caller may do. */
  Taorun taorun() {
    return taorun;
  }

  JobId jobId() {
    return idInPath()
        .orElseThrow(
            () ->
                new Refusal(
                    HttpStatus.NOT_FOUND,
                    "That is not a job id: an id has up to 63 lower-case letters, digits and dashes."));
  }

  Optional<JobId> idInPath() {
    try {
      return Optional.ofNullable(context.pathParamMap().get("id")).map(JobId::new);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  Taorun taorunWith(Map<String, String> secrets) {
    Caller.Builder equipped = caller.toBuilder();
    secrets.forEach(equipped::secret);
    return host.as(equipped.build(), this::notice);
  }

  Workflows workflows() {
    return new Workflows(taorun);
  }

  /** The sweep or pipeline that the path names, if it names one. */
  Optional<Group> group() {
    return workflows().find(jobId());
  }

  Optional<JobId> created() {
    return created;
  }

  void created(JobId id) {
    created = Optional.of(id);
  }

  Map<String, Value> auditDetails() {
    return auditDetails;
  }

  /** Adds a key to this call's audit line. Its value must not come from the request's body. */
  void addToAudit(String key, Value value) {
    auditDetails.put(key, value);
  }

  boolean isDryRun() {
    return dryRun;
  }

  void markAsDryRun() {
    dryRun = true;
  }

  /**
   * Returns the query's parameters, and refuses any that is not in {@code known}. Otherwise a
   * misspelt {@code dry_run} would submit a real job.
   */
  Query query(String... known) {
    return new Query(context.queryParamMap(), List.of(known));
  }

  /** Reads the body. The size limit also applies if the request does not state its length. */
  String body() throws IOException {
    byte[] bytes =
        context.req().getContentLengthLong() > 2L * MAX_BODY_BYTES
            ? null
            : context.bodyInputStream().readNBytes(2 * MAX_BODY_BYTES);
    if (bytes == null || bytes.length > MAX_BODY_BYTES) {
      throw new Refusal(
          HttpStatus.CONTENT_TOO_LARGE,
          "A body may have up to 1 MiB. Put large content in a store, and name it in 'inputs'.");
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new InvalidInputException("", "The body is not UTF-8.");
    }
  }

  void json(String text) {
    context.contentType("application/json").result((text + "\n").getBytes(UTF_8));
  }

  void linkToNext(String url) {
    context.header("Link", "<" + url + ">; rel=\"next\"");
  }

  /**
   * Stops notices from being added as headers. Call it before streaming a reply, because other
   * threads may still send notices.
   */
  synchronized void finishHeaders() {
    headersAreFinal = true;
  }

  private synchronized void notice(String message) {
    String text = message.replaceAll("[^ -~]", "?");
    if (!headersAreFinal && notices.size() < MAX_NOTICES && notices.add(text)) {
      context
          .res()
          .addHeader(
              "Taorun-Notice", text.substring(0, Math.min(text.length(), MAX_NOTICE_LENGTH)));
    }
  }
}
