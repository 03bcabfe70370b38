package dev.taorun.workflow.plan;

/** Where a member stands in its group. The driver makes the jobs follow this. */
public enum Fate {
  /** Its step needs others that are not complete. */
  WAITING,
  /** Its job is to be submitted, or is on the platform. */
  LIVE,
  /** A poor trial whose job is to be canceled. */
  STOPPING,
  /** Its job is to be canceled, because its sweep has failed or its group was canceled. */
  CANCELING,
  COMPLETE,
  /** Its job failed, or gave its sweep no usable value. */
  FAILED,
  STOPPED,
  CANCELED,
  SKIPPED;

  /** Whether its job may hold GPUs. */
  public boolean isActive() {
    return this == LIVE || this == STOPPING || this == CANCELING;
  }

  public boolean isOver() {
    return this != WAITING && !isActive();
  }
}
