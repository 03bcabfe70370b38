package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.kubeflow.ImportedJob;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print the job file for a PyTorchJob, MPIJob, TFJob or plain Job.")
final class ImportCommand implements Subcommand {
  private static final Path STANDARD_INPUT = Path.of("-");

  @Parameters(paramLabel = "FILE", description = "The manifest, or - for standard input.")
  Path manifest = STANDARD_INPUT;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Which job, if the file has several.")
  Optional<String> name = Optional.empty();

  @Override
  public int run(Invocation call) {
    ImportedJob job =
        manifest.equals(STANDARD_INPUT)
            ? ImportedJob.read(System.in, "standard input", name)
            : ImportedJob.read(manifest, name);
    call.print(job.file(), JobFile::toJson, ImportCommand::withoutLastNewline);
    job.notes().forEach(note -> call.terminal().note(note.toString()));
    warnIfInvalid(job.file(), call);
    return ExitCodes.SUCCESS;
  }

  /** Only the one that printing adds again: any other white space may belong to the last value. */
  private static String withoutLastNewline(JobFile file) {
    return file.toYaml().replaceFirst("\n\\z", "");
  }

  /**
   * A value that only a plugin can judge, such as a misspelt affinity, is easy to fix in the file.
   */
  private static void warnIfInvalid(JobFile file, Invocation call) {
    try {
      call.taorun().load(file);
    } catch (InvalidInputException e) {
      e.problems()
          .forEach(problem -> call.terminal().note("fix this before you submit: " + problem));
    }
  }
}
