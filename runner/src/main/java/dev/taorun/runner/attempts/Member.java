package dev.taorun.runner.attempts;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;

/**
 * The record in which one pod publishes its state. No other pod writes it, so the store needs no
 * locks.
 *
 * @param life an id that tells the pods of one rank apart. A later pod's id sorts after an earlier
 *     one's
 * @param attempt the attempt that the pod is in, or was in last; 0 if it has joined none
 * @param note the cause of a stop, of a new attempt or of the job's end
 */
public record Member(
    int rank, String life, String node, String address, int attempt, Phase phase, String note) {
  private static final int FORMAT_VERSION = 1;

  public static Member newcomer(int rank, String life, String node, String address) {
    return new Member(rank, life, node, address, 0, Phase.STANDBY, "");
  }

  Member in(Phase next) {
    return in(next, note);
  }

  Member in(Phase next, String cause) {
    return in(attempt, next, cause);
  }

  Member in(int number, Phase next, String cause) {
    return new Member(rank, life, node, address, number, next, cause);
  }

  /** Returns a name for messages, such as {@code rank 1 on node-a}. */
  String name() {
    return "rank " + rank + (node.isEmpty() ? "" : " on " + node);
  }

  public byte[] encode() {
    return Records.encode(
        Fields.create()
            .put("format_version", FORMAT_VERSION)
            .put("rank", rank)
            .put("life", life)
            .put("node", node)
            .put("address", address)
            .put("attempt", attempt)
            .put("phase", phase.name())
            .put("note", note));
  }

  public static Member decode(byte[] json, String source) {
    return Records.decode(
        json,
        source,
        FORMAT_VERSION,
        fields ->
            new Member(
                fields.integer("rank"),
                fields.text("life"),
                fields.text("node"),
                fields.text("address"),
                fields.integer("attempt"),
                Phase.valueOf(fields.text("phase")),
                fields.text("note")));
  }
}
