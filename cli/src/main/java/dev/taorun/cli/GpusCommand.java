package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.GpuPool;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "Count the GPUs of each type, and show the largest job that would start now.")
final class GpusCommand implements Subcommand {
  @Override
  public int run(Invocation call) {
    List<GpuPool> pools = call.taorun().gpus();
    if (pools.isEmpty() && !call.wantsJson()) {
      call.terminal().note("no node has GPUs; 'taorun doctor' says how to get them");
    } else {
      call.print(pools, Json::gpus, Tables::gpus);
    }
    return ExitCodes.SUCCESS;
  }
}
