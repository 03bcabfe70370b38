package dev.taorun.internal.history;

import static dev.taorun.internal.jobfile.KeyType.COMMAND;

import dev.taorun.internal.protocol.StatusFormat;
import dev.taorun.internal.text.Fields;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Replica;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Values;
import java.util.List;

/** The stored form of the history, which every later release must read. */
final class RecordFormat {
  static final int VERSION = 1;

  private RecordFormat() {}

  static Fields encode(JobRecord record) {
    Fields fields =
        versioned()
            .put("job_id", record.id().value())
            .put("platform", record.target().platform())
            .putText("context", record.target().context())
            .putText("namespace", record.target().namespace())
            .put("created_at", record.createdAt().toString())
            .put("num_nodes", record.numNodes())
            .putTexts("labels", record.labels())
            .putText("results_dir", record.resultsDir())
            .putText("owner", record.origin().owner())
            .putText("request_key", record.origin().request().map(Origin.Request::key))
            .putText("request_digest", record.origin().request().map(Origin.Request::digest))
            .putText("workdir_sha256", record.workdirDigest())
            .putTexts("pins", record.pins())
            .put("submitting", Value.of(record.submitting()))
            .put("cancel_requested", Value.of(record.cancelRequested()));
    record.spec().ifPresent(spec -> fields.put("spec", spec));
    record.outcome().ifPresent(outcome -> fields.put("outcome", encode(outcome)));
    return fields;
  }

  private static Value encode(JobRecord.Outcome outcome) {
    return Fields.create()
        .put("status", StatusFormat.encode(outcome.status()))
        .putList("replicas", outcome.replicas(), StatusFormat::encode)
        .put("analysis", outcome.analysis().map(AnalysisFormat::encode).orElse(Value.ofNull()))
        .put("settled", Value.of(outcome.settled()))
        .toValue();
  }

  static JobRecord decodeRecord(Fields fields) {
    return new JobRecord(
        new JobId(fields.text("job_id")),
        new Target(
            fields.text("platform"), fields.findText("context"), fields.findText("namespace")),
        fields.instant("created_at"),
        fields.integer("num_nodes"),
        fields.texts("labels"),
        fields.findText("results_dir").map(Location::parse),
        new Origin(
            fields.findText("owner"),
            fields
                .findText("request_key")
                .map(key -> new Origin.Request(key, fields.text("request_digest")))),
        fields.find("spec"),
        fields.findText("workdir_sha256"),
        fields.texts("pins"),
        fields.find("submitting").map(Values::flag).orElse(false),
        Values.flag(fields.get("cancel_requested")),
        fields.find("outcome").map(Fields::of).map(RecordFormat::decodeOutcome));
  }

  private static JobRecord.Outcome decodeOutcome(Fields fields) {
    JobStatus status = StatusFormat.decodeStatus(fields.get("status"));
    List<Replica> replicas = fields.list("replicas", StatusFormat::decodeReplica);
    return new JobRecord.Outcome(
        // Release 0.1.0 stored no number of nodes, but one replica for each.
        status.toBuilder().nodes(status.nodes().orElse(replicas.size())).build(),
        replicas,
        fields.find("analysis").map(AnalysisFormat::decode),
        Values.flag(fields.get("settled")));
  }

  static Fields encodeTails(List<LogTail> tails) {
    return versioned().putList("ranks", tails, RecordFormat::encodeTail);
  }

  private static Value encodeTail(LogTail tail) {
    return Fields.create()
        .put("rank", tail.rank())
        .put("whole", Value.of(tail.whole()))
        .put("lines", Value.ofTexts(tail.lines()))
        .toValue();
  }

  static List<LogTail> decodeTails(Fields fields) {
    return fields.list("ranks", Fields::of).stream()
        .map(
            tail ->
                new LogTail(
                    tail.integer("rank"),
                    tail.list("lines", Values::text),
                    Values.flag(tail.get("whole"))))
        .toList();
  }

  static Fields encode(GuessedSecrets secrets) {
    Fields fields = versioned().putTexts("env_vars", secrets.variables());
    secrets.command().map(COMMAND.writer()).ifPresent(command -> fields.put("command", command));
    secrets.spec().ifPresent(spec -> fields.put("spec", spec));
    return fields;
  }

  static GuessedSecrets decodeSecrets(Fields fields) {
    return new GuessedSecrets(
        fields.texts("env_vars"),
        fields.find("command").map(COMMAND.parser()),
        fields.find("spec"));
  }

  static Fields versioned() {
    return Fields.create().put("format_version", VERSION);
  }
}
