package dev.taorun.internal.history;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Target;
import dev.taorun.spi.Origin;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** What this machine knows of a group without asking the store. */
public record GroupRecord(
    JobId id,
    Target target,
    Optional<String> owner,
    Location folder,
    Instant createdAt,
    Map<String, String> labels) {
  public Origin origin() {
    return new Origin(owner, Optional.empty());
  }

  /** Leaves out the folder and the context, which mean nothing to another machine. */
  public Fields sharedFields() {
    return RecordFormat.versioned()
        .put("group_id", id.value())
        .put("platform", target.platform())
        .putText("namespace", target.namespace())
        .putText("owner", owner)
        .put("created_at", createdAt.toString())
        .putTexts("labels", labels);
  }

  public static GroupRecord decode(Fields fields, Location folder, Optional<String> context) {
    return new GroupRecord(
        new JobId(fields.text("group_id")),
        new Target(fields.text("platform"), context, fields.findText("namespace")),
        fields.findText("owner"),
        folder,
        fields.instant("created_at"),
        fields.texts("labels"));
  }
}
