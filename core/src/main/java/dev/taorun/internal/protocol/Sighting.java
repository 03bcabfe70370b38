package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.Value;
import java.util.List;

/**
 * Records that a rank's outputs matched one {@link Inventory} from one time until another, apart
 * from growing logs. Times are milliseconds on the store's clock.
 *
 * @param inventory the inventory's number within the rank's attempt; 0 is what the rank started
 *     with
 * @param recent the newest stored files, checkpoints first. They are enough to detect an unfinished
 *     save without reading the inventory
 * @param pending the files whose state on the disk was not stored, such as a checkpoint that was
 *     still open
 * @param renames the rank's most recent renames of folders, the oldest first
 */
public record Sighting(
    int inventory,
    long from,
    long until,
    List<Mark> recent,
    List<Mark> pending,
    List<Removal> renames) {
  /** A file, and when it was last written. */
  public record Mark(String path, long changedAt) {
    private Value encode() {
      return Fields.create().put("path", path).put("changed_at", changedAt).toValue();
    }

    private static Mark decode(Value value) {
      Fields fields = Fields.of(value);
      return new Mark(fields.text("path"), fields.number("changed_at"));
    }
  }

  Sighting lasting(long time) {
    return new Sighting(inventory, from, time, recent, pending, renames);
  }

  Value encode() {
    return Fields.create()
        .put("inventory", inventory)
        .put("from", from)
        .put("until", until)
        .putList("recent", recent, Mark::encode)
        .putList("pending", pending, Mark::encode)
        .putList("renames", renames, rename -> rename.encode().toValue())
        .toValue();
  }

  static Sighting decode(Value value) {
    Fields fields = Fields.of(value);
    return new Sighting(
        fields.integer("inventory"),
        fields.number("from"),
        fields.number("until"),
        fields.list("recent", Mark::decode),
        fields.list("pending", Mark::decode),
        fields.list("renames", rename -> Removal.decode(Fields.of(rename))));
  }
}
