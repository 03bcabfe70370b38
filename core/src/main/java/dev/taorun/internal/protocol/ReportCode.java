package dev.taorun.internal.protocol;

/**
 * The codes in a rank's report, whose lines read like {@code Timeout: the command ran past...}. The
 * wrapper and the runner write them, and the client decides by them. Stored reports hold them, so
 * they must not change.
 */
public final class ReportCode {
  public static final String TIMEOUT = "Timeout";
  public static final String STALLED = "Stalled";
  public static final String PEER_TIMEOUT = "PeerTimeout";
  public static final String INPUT_FAILED = "InputFailed";
  public static final String PRODUCT_MISSING = "ProductMissing";
  public static final String WORKDIR_FAILED = "WorkdirFailed";
  public static final String UPLOAD_FAILED = "UploadFailed";
  public static final String RUNNER_LOST = "RunnerLost";
  public static final String RUNNER_FAILED = "RunnerFailed";

  /** Ends the message of a failed transfer whose store was down, so that the job is not blamed. */
  public static final String OUTAGE = " [StoreOutage]";

  private ReportCode() {}
}
