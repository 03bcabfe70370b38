package dev.taorun.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.List;

/** The entry point of the {@code taorun} command. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    WarmUp.start();
    // No flag has these types, and picocli would waste start-up time loading their converters.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    String terminals = System.getProperty("taorun.terminals", "");
    Terminal terminal =
        new Terminal(
            terminals.contains("in"),
            new FileOutputStream(FileDescriptor.out),
            terminals.contains("out"),
            new FileOutputStream(FileDescriptor.err),
            terminals.contains("err"));
    System.exit(new Cli(terminal, System.getenv()).run(List.of(args)));
  }
}
