package dev.taorun.cli;

import dev.taorun.Json;
import picocli.CommandLine.Command;

@Command(description = "Print the JSON Schema of a job file, with the installed plugins' options.")
final class SchemaCommand implements Subcommand {
  @Override
  public int run(Invocation call) {
    call.terminal().print(Json.write(call.workflows().jobSchema()));
    return ExitCodes.SUCCESS;
  }
}
