package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Records;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Describes a job for readers that have only its results folder.
 *
 * @param spec the job as it was submitted, without its secrets
 */
public record JobManifest(
    JobId id,
    int numNodes,
    Instant createdAt,
    Map<String, String> labels,
    List<StoredOutput> outputs,
    Value spec) {
  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned()
            .put("job_id", id.value())
            .put("num_nodes", numNodes)
            .put("created_at", createdAt.toString())
            .putTexts("labels", labels)
            .putList("outputs", outputs, StoredOutput::encode)
            .put("spec", spec));
  }

  public static JobManifest decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields ->
            new JobManifest(
                new JobId(fields.text("job_id")),
                fields.integer("num_nodes"),
                fields.instant("created_at"),
                fields.texts("labels"),
                fields.list("outputs", StoredOutput::decode),
                fields.get("spec")));
  }
}
