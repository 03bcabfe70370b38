package dev.taorun.cli;

import dev.taorun.RunningRank;
import dev.taorun.model.JobId;
import picocli.CommandLine.Option;

/** A subcommand that enters one rank of a running job. */
abstract class RankCommand extends JobCommand {
  @Option(names = "--rank", paramLabel = "R", description = "The rank. Default 0.")
  int rank;

  @Override
  final int run(Invocation call, JobId id) throws InterruptedException {
    return run(call, call.taorun().rank(id, rank));
  }

  abstract int run(Invocation call, RunningRank running) throws InterruptedException;
}
