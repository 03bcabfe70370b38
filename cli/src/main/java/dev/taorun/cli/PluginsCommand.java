package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.PluginInfo;
import java.util.List;
import picocli.CommandLine.Command;

@Command(description = "List the installed plugins and their options, and say why any is broken.")
final class PluginsCommand implements Subcommand {
  @Override
  public int run(Invocation call) {
    List<PluginInfo> plugins = call.taorun().plugins();
    call.terminal()
        .print(
            call.wantsJson()
                ? Json.plugins(plugins)
                : Tables.table(
                    List.of("ID", "KIND", "VERSION", "ORIGIN", "OPTIONS"),
                    plugins,
                    plugin ->
                        List.of(
                            plugin.id(),
                            plugin.kind(),
                            plugin.version().orElse("-"),
                            plugin.origin(),
                            plugin
                                .problem()
                                .map(problem -> "BROKEN: " + problem)
                                .orElse(String.join(", ", plugin.options().keySet())))));
    return ExitCodes.SUCCESS;
  }
}
