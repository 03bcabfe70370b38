package dev.taorun.http.internal;

import dev.taorun.Json;
import dev.taorun.model.Value;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/**
 * Writes one audit line for each change that a caller asks for, even if it is refused. The line
 * contains nothing from the request's body.
 */
@Singleton
final class Audit {
  private final ServerSettings settings;

  @Inject
  Audit(ServerSettings settings) {
    this.settings = settings;
  }

  void record(String action, Call call) {
    if (call.isDryRun()) {
      return;
    }
    Value.Mapping line =
        Value.emptyMapping()
            .with("time", Value.of(Instant.now().truncatedTo(ChronoUnit.MILLIS).toString()))
            .with("user", Value.of(call.caller().user()))
            .with("address", Value.of(call.context().ip()))
            .with("action", Value.of(action))
            .with(
                "job_id",
                call.created()
                    .or(call::idInPath)
                    .map(id -> Value.of(id.value()))
                    .orElse(Value.ofNull()))
            .with("status", Value.of(call.context().statusCode()));
    for (Map.Entry<String, Value> detail : call.auditDetails().entrySet()) {
      line = line.with(detail.getKey(), detail.getValue());
    }
    // Line breaks inside JSON strings are escaped, so this removes only the indentation.
    settings.audit().accept(Json.write(line).replaceAll("\n *", ""));
  }
}
