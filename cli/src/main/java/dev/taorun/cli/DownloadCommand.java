package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.JobId;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Download a job's outputs. Files that are there already are skipped.")
final class DownloadCommand extends JobCommand {
  @Parameters(
      index = "1",
      paramLabel = "DIR",
      description = "The folder; each output goes to DIR/<its base name>.")
  Path folder = Path.of("");

  @Option(
      names = "--merge",
      description = "Lay all ranks' files into one tree, as a resume would get them.")
  boolean merge;

  @Override
  int run(Invocation call, JobId id) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InvalidInputException("DIR", folder + " is not a folder");
    }
    Terminal terminal = call.terminal();
    Consumer<TransferProgress> onProgress =
        terminal.showsProgress() ? new ProgressBar(terminal) : progress -> {};
    List<Result> results =
        merge
            ? call.taorun().mergedResults(id).download(folder, onProgress)
            : call.taorun().download(id, folder, onProgress);
    long bytes = results.stream().mapToLong(Result::size).sum();
    terminal.note(
        new TransferProgress(results.size(), results.size(), bytes, bytes) + " in " + folder);
    if (call.wantsJson()) {
      terminal.print(Json.results(results));
    }
    return ExitCodes.SUCCESS;
  }
}
