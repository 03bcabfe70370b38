package dev.taorun.kubeflow;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The job file for a Kubeflow {@code PyTorchJob}, {@code MPIJob} or {@code TFJob}, or for a plain
 * {@code Job}. Importing needs no cluster.
 *
 * @since 0.2.0
 */
public final class ImportedJob {
  private final JobFile file;
  private final List<Problem> notes;

  private ImportedJob(JobFile file, List<Problem> notes) {
    this.file = file;
    this.notes = notes;
  }

  /**
   * Imports the only job in a YAML or JSON file.
   *
   * @throws InvalidInputException if the file cannot be read, or the job would run differently
   */
  public static ImportedJob read(Path manifest) {
    return read(manifest, Optional.empty());
  }

  /** As {@link #read(Path)}. {@code jobName} chooses among several jobs in the file. */
  public static ImportedJob read(Path manifest, Optional<String> jobName) {
    return convert(ManifestFile.read(manifest), manifest.toString(), jobName);
  }

  /**
   * As {@link #read(Path, Optional)}, from a stream, which is left open.
   *
   * @param source what messages call the stream
   */
  public static ImportedJob read(InputStream manifest, String source, Optional<String> jobName) {
    return convert(ManifestFile.read(manifest, source), source, jobName);
  }

  private static ImportedJob convert(List<Value> documents, String source, Optional<String> name) {
    Report report = new Report(source);
    Workload workload = Workload.choose(documents, name, report);
    JobFile file = workload.convert();
    report.requireNoRefusal();
    return new ImportedJob(file, report.notes());
  }

  /** The job file. It holds any secret that the manifest spelled out. */
  public JobFile file() {
    return file;
  }

  /**
   * Each field of the manifest that was not carried over, or whose meaning has changed. A note
   * never quotes a variable's value or a command.
   */
  public List<Problem> notes() {
    return notes;
  }
}
