package dev.taorun.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.bundle.PackedArchive;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.protocol.WorkdirArchive;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.internal.transfer.Trees;
import dev.taorun.model.JobId;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps the local files that a job was submitted with, so that a rerun gets them although they have
 * changed since. Jobs with the same workdir share one archive.
 */
public final class KeptCode {
  private final Path folder;

  /** What one job refers to: its archive's digest, and the name of its spec file's copy. */
  private record Reference(Optional<String> archive, Optional<String> specFile) {}

  KeptCode(Path home) {
    this.folder = Workdir.keptUnder(home);
  }

  public void keep(JobId id, Optional<PackedArchive> workdir, Optional<Path> specFile) {
    if (workdir.isEmpty() && specFile.isEmpty()) {
      return;
    }
    // The copy keeps its name's ending, which says whether it is YAML or JSON.
    Optional<String> copy =
        specFile.map(
            file ->
                id + ".spec-" + file.getFileName().toString().replaceFirst("(?s).*\\.", "file."));
    Fields reference =
        RecordFormat.versioned()
            .putText("archive_sha256", workdir.map(PackedArchive::sha256))
            .putText("spec_file", copy);
    try {
      AtomicFiles.write(referenceOf(id), Records.encode(reference));
      if (specFile.isPresent()) {
        AtomicFiles.write(folder.resolve(copy.orElseThrow()), Files.readAllBytes(specFile.get()));
      }
      if (workdir.isPresent() && !Files.exists(archive(workdir.get().sha256()))) {
        try (InputStream content = Files.newInputStream(workdir.get().file())) {
          add(workdir.get().sha256(), content);
        }
      }
    } catch (IOException e) {
      throw History.unusable(e);
    }
  }

  /** Adds an archive. It fails unless the content has this digest. */
  public void add(String sha256, InputStream content) throws IOException {
    Path draft = Files.createTempFile(Files.createDirectories(folder), ".", ".tmp");
    try {
      try (OutputStream output = Files.newOutputStream(draft)) {
        content.transferTo(output);
      }
      if (!Digests.sha256(draft).equals(sha256)) {
        throw new IOException("the archive of the workdir is damaged");
      }
      Files.move(draft, archive(sha256), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Writes a spec file of a group, and returns its path. */
  public Path keepSpecFile(JobId group, String name, String text) {
    Path file = specFilesOf(group).resolve(name);
    try {
      AtomicFiles.write(file, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw History.unusable(e);
    }
    return file;
  }

  private Path specFilesOf(JobId group) {
    return folder.resolve(group + ".specs");
  }

  public Optional<String> archiveOf(JobId id) {
    return read(referenceOf(id)).flatMap(Reference::archive);
  }

  public Optional<Path> specFileOf(JobId id) {
    return read(referenceOf(id))
        .flatMap(Reference::specFile)
        .map(folder::resolve)
        .filter(Files::exists);
  }

  /**
   * Returns a folder with the archive's files, unless the archive is gone. The folder stays,
   * because it is the workdir of the new job, and so of any job that resumes that one.
   */
  public Optional<Path> unpacked(String sha256) throws IOException {
    Path target = folder.resolve(sha256);
    if (!Files.exists(archive(sha256)) || !Digests.sha256(archive(sha256)).equals(sha256)) {
      return Optional.empty();
    }
    if (!Files.isDirectory(target)) {
      Path draft = Files.createTempDirectory(folder, ".");
      try {
        WorkdirArchive.unpack(archive(sha256), new SafeFolder(draft));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        Trees.delete(draft);
        // Another rerun may have unpacked it meanwhile.
        if (!Files.isDirectory(target)) {
          throw e;
        }
      }
    }
    return Optional.of(target);
  }

  /** Removes what is kept for the job, except an archive that another job refers to. */
  void forget(JobId id) throws IOException {
    Optional<String> sha256 = archiveOf(id);
    Optional<Path> specFile = specFileOf(id);
    if (specFile.isPresent()) {
      Files.delete(specFile.get());
    }
    Files.deleteIfExists(referenceOf(id));
    Trees.delete(specFilesOf(id));
    if (sha256.isPresent() && !isNeeded(sha256.get())) {
      Files.deleteIfExists(archive(sha256.get()));
      Trees.delete(folder.resolve(sha256.get()));
    }
  }

  private boolean isNeeded(String sha256) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().endsWith(".ref"))
          .anyMatch(
              file -> read(file).flatMap(Reference::archive).filter(sha256::equals).isPresent());
    }
  }

  private static Optional<Reference> read(Path reference) {
    return History.read(
        reference,
        fields -> new Reference(fields.findText("archive_sha256"), fields.findText("spec_file")));
  }

  private Path referenceOf(JobId id) {
    return folder.resolve(id + ".ref");
  }

  private Path archive(String sha256) {
    return folder.resolve(sha256 + ".zip");
  }
}
