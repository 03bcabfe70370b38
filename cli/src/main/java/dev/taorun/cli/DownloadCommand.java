package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.DownloadQuery;
import dev.taorun.model.JobId;
import dev.taorun.model.Result;
import dev.taorun.model.TransferProgress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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

  @Option(
      names = "--only",
      paramLabel = "GLOB",
      description = "Only the files and folders that match, as '*.onnx' does. May be repeated.")
  List<String> globs = new ArrayList<>();

  @Option(
      names = "--latest",
      description = "Only the newest checkpoint, which is the one that a child job would get.")
  boolean latest;

  @Override
  int run(Invocation call, JobId id) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new InvalidInputException("DIR", folder + " is not a folder");
    }
    Terminal terminal = call.terminal();
    Consumer<TransferProgress> onProgress =
        terminal.showsProgress() ? new ProgressBar(terminal) : progress -> {};
    DownloadQuery query = DownloadQuery.all().withMerged(merge).withLatest(latest);
    for (String glob : globs) {
      query = query.withGlob(glob);
    }
    List<Result> results = call.taorun().download(id, query, folder, onProgress);
    long bytes = results.stream().mapToLong(Result::size).sum();
    terminal.note(
        new TransferProgress(results.size(), results.size(), bytes, bytes) + " in " + folder);
    if (call.wantsJson()) {
      terminal.print(Json.results(results));
    }
    return ExitCodes.SUCCESS;
  }
}
