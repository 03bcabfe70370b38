package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.JobNotFoundException;
import dev.taorun.Json;
import dev.taorun.KeyReusedException;
import dev.taorun.NotAllowedException;
import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The one place where failures become RFC 9457 problems. */
@Singleton
final class Problems {
  static final String MEDIA_TYPE = "application/problem+json";
  private static final int MAX_ERRORS = 100;
  private static final Pattern LINE_OF_BODY = Pattern.compile("job:(\\d{1,9})");
  private static final String KEY_ADVICE =
      " The headers for that are Taorun-Access-Key and Taorun-Secret-Key.";

  private final ServerSettings settings;

  private record Answer(HttpStatus status, String detail, List<Problem> errors) {
    Answer(HttpStatus status, String detail) {
      this(status, detail, List.of());
    }
  }

  @Inject
  Problems(ServerSettings settings) {
    this.settings = settings;
  }

  void answer(Exception failure, Context context) {
    if (context.res().isCommitted()) {
      // The status has already been sent, so cutting the connection is the only way to show that
      // the reply is incomplete.
      Connections.of(context).close();
      return;
    }
    Answer answer = answerTo(failure, context);
    context.res().resetBuffer();
    context.res().setContentLengthLong(-1);
    Stream.of("Content-Disposition", "Content-Range", "Transfer-Encoding")
        .forEach(context::removeHeader);
    SafetyHeaders.ALL.forEach(context::header);
    if (failure instanceof Refusal refusal) {
      refusal.headers().forEach(context::header);
    }
    context
        .status(answer.status())
        .contentType(MEDIA_TYPE)
        .result(encode(answer.status(), answer.detail(), answer.errors()));
  }

  static byte[] encode(HttpStatus status, String detail, List<Problem> errors) {
    List<Value> fields = errors.stream().limit(MAX_ERRORS).map(Problems::encode).toList();
    Value problem =
        Value.emptyMapping()
            .with("type", Value.of("about:blank"))
            .with("title", Value.of(status.getMessage()))
            .with("status", Value.of(status.getCode()))
            .with("detail", Value.of(detail))
            .with("errors", new Value.Sequence(fields));
    return (Json.write(problem) + "\n").getBytes(UTF_8);
  }

  private static Value encode(Problem error) {
    Value.Mapping entry =
        Value.emptyMapping()
            .with("field", Value.of(error.field()))
            .with("message", Value.of(error.message()));
    Matcher line = LINE_OF_BODY.matcher(error.source());
    return line.matches() ? entry.with("line", Value.of(Integer.parseInt(line.group(1)))) : entry;
  }

  private Answer answerTo(Exception failure, Context context) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof Refusal refusal) {
      return new Answer(refusal.status(), message);
    }
    if (failure instanceof InvalidInputException invalid) {
      return new Answer(HttpStatus.BAD_REQUEST, message, invalid.problems());
    }
    if (failure instanceof NotAllowedException forbidden) {
      return new Answer(HttpStatus.FORBIDDEN, message, forbidden.problems());
    }
    if (failure instanceof KeyReusedException) {
      return new Answer(
          HttpStatus.UNPROCESSABLE_CONTENT,
          message,
          List.of(Problem.of("Idempotency-Key", message)));
    }
    if (failure instanceof CredentialException) {
      return new Answer(
          HttpStatus.FORBIDDEN,
          message + (context.method().equals(HandlerType.POST) ? "" : KEY_ADVICE));
    }
    if (failure instanceof JobNotFoundException) {
      return new Answer(HttpStatus.NOT_FOUND, message);
    }
    return answerToOthers(failure, message, context);
  }

  private Answer answerToOthers(Exception failure, String message, Context context) {
    if (failure instanceof PlatformException platform) {
      return new Answer(
          platform.isUnreachable() ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.CONFLICT, message);
    }
    if (failure instanceof StorageException storage) {
      return new Answer(
          storage.isUnreachable() ? HttpStatus.SERVICE_UNAVAILABLE : HttpStatus.CONFLICT, message);
    }
    if (failure instanceof HttpResponseException unrouted) {
      return new Answer(
          HttpStatus.forStatus(unrouted.getStatus()),
          "There is no such route; /openapi.json lists them.");
    }
    if (failure instanceof IOException) {
      return new Answer(HttpStatus.BAD_REQUEST, "The request or its reply broke off.");
    }
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    settings.notices().accept("Fault in " + context.method() + " " + context.path() + ": " + trace);
    return new Answer(HttpStatus.INTERNAL_SERVER_ERROR, "The server failed; its log says why.");
  }
}
