package dev.taorun.cli;

import dev.taorun.Json;
import picocli.CommandLine.Command;

@Command(description = "List the installed plugins and their options, and say why any is broken.")
final class PluginsCommand implements Subcommand {
  @Override
  public int run(Invocation call) {
    call.print(call.taorun().plugins(), Json::plugins, Tables::plugins);
    return ExitCodes.SUCCESS;
  }
}
