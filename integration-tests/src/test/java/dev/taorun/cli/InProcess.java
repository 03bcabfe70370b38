package dev.taorun.cli;

import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** Does what {@link Main} does without a new JVM. It is in this package to reach {@link Cli}. */
public final class InProcess {
  private InProcess() {}

  /** Runs one command line with these variables, and returns its exit code. */
  public static int run(
      List<String> arguments, Map<String, String> environment, OutputStream out, OutputStream err) {
    return new Cli(new Terminal(out, false, err, false), environment).run(arguments);
  }
}
