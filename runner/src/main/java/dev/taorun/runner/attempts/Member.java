package dev.taorun.runner.attempts;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.Value;
import java.util.Optional;

/**
 * The record in which one pod publishes its state. No other pod writes it, so the store needs no
 * locks.
 *
 * @param rank the platform's index of the pod
 * @param life an id that tells the pods of one rank apart. A later pod's id sorts after an earlier
 *     one's
 * @param attempt the attempt that the pod is in, or was in last; 0 if it has joined none
 * @param note the cause of a stop, of a new attempt or of the job's end
 * @param seat present in an elastic job, once the member has counted the attempt's members
 */
public record Member(
    int rank,
    String life,
    String node,
    String address,
    int attempt,
    Phase phase,
    String note,
    Optional<Seat> seat) {
  private static final int FORMAT_VERSION = 1;

  public Member(
      int rank, String life, String node, String address, int attempt, Phase phase, String note) {
    this(rank, life, node, address, attempt, phase, note, Optional.empty());
  }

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
    return new Member(
        rank, life, node, address, number, next, cause, seat.filter(unused -> number == attempt));
  }

  Member on(Optional<Seat> taken) {
    return new Member(rank, life, node, address, attempt, phase, note, taken);
  }

  /** The rank that the command and the user see. */
  public int rankInAttempt() {
    return seat.map(Seat::rank).orElse(rank);
  }

  /** Whether the member has been in no attempt, and the job is not over. */
  public boolean isNewcomer() {
    return attempt == 0 && !phase.isFinal();
  }

  /** Returns a name for messages, such as {@code rank 1 on node-a}. */
  String name() {
    return "rank " + rankInAttempt() + (node.isEmpty() ? "" : " on " + node);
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
            .put("note", note)
            .put("seat", seat.map(Member::encode).orElse(Value.ofNull())));
  }

  private static Value encode(Seat seat) {
    return Fields.create().put("rank", seat.rank()).put("ranks", seat.ranks()).toValue();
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
                fields.text("note"),
                fields
                    .find("seat")
                    .map(Fields::of)
                    .map(seat -> new Seat(seat.integer("rank"), seat.integer("ranks")))));
  }
}
