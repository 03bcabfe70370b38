package dev.taorun.internal.protocol;

/**
 * What a rank says in its log that it is doing, such as {@code taorun: fetching the inputs}. The
 * opening words are the code: the wrapper and the runner write them from here, and the client
 * recognizes them from here. They must not change, since a client reads the logs of older jobs.
 */
public enum Activity {
  FETCHING("fetching ", "DownloadingInputs"),
  FETCHED("fetched ", "DownloadingInputs"),
  RESTORING("restoring the outputs: ", "DownloadingInputs"),
  AWAITING_PEERS("attempt %d waits for every rank, since ", "Retrying"),
  STOPPING("stopping the command, since ", "Stopping"),
  KILLING("killing the command, since ", "Stopping"),
  SAVING("the command has ended, but a process still writes ", "Saving"),
  SETTING_ASIDE("%s may be half-written, so it is stored as ", "HalfWritten");

  private final String opening;
  private final String code;

  Activity(String opening, String code) {
    this.opening = opening;
    this.code = code;
  }

  /** The line's opening words, with a value for each placeholder that they have. */
  public String opening(Object... values) {
    return opening.formatted(values);
  }

  /** The code of the reason that a status shows for it. */
  public String code() {
    return code;
  }

  /** A regular expression for the whole message. */
  public String pattern() {
    return opening.replace("%d", "\\d+").replace("%s", ".*") + ".*";
  }
}
