package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Restore;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;

/**
 * How the ranks of a job keep their outputs and get them back.
 *
 * @param independent whether the ranks do not communicate, so that each can be restored to a moment
 *     of its own
 * @param prune whether files that the job has deleted are deleted from the store
 */
public record OutputRules(int ranks, boolean independent, Restore restore, boolean prune) {
  /**
   * The rules for a plan from release 0.1.0, which names none and expects every rank to get what
   * rank 0 stored.
   */
  public static final OutputRules UNTOLD = new OutputRules(1, true, Restore.RANK0, false);

  public static OutputRules of(JobSpec job) {
    return new OutputRules(
        job.numNodes(), job.launcher().equals("none"), job.restore(), job.pruneOutputs());
  }

  public OutputRules withRanks(int count) {
    return new OutputRules(count, independent, restore, prune);
  }

  /** Whether a restore takes several ranks back to one moment. */
  public boolean together() {
    return ranks > 1 && !independent;
  }

  Value encode() {
    return Fields.create()
        .put("ranks", ranks)
        .put("independent", Value.of(independent))
        .put("restore", restore.toString())
        .put("prune", Value.of(prune))
        .toValue();
  }

  static OutputRules decode(Value value) {
    Fields fields = Fields.of(value);
    return new OutputRules(
        fields.integer("ranks"),
        Values.flag(fields.get("independent")),
        Restore.parse(fields.text("restore")),
        Values.flag(fields.get("prune")));
  }
}
