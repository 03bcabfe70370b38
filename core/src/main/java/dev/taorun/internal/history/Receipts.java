package dev.taorun.internal.history;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.JobId;
import dev.taorun.spi.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Records what a server has already done: which job each idempotency key created, and which jobs'
 * ends were announced.
 */
public final class Receipts {
  private final Path requests;
  private final Path announced;

  /** The job that a key created, and the digest of the request that created it. */
  public record Receipt(JobId id, String digest) {}

  public Receipts(Path home) {
    this.requests = home.resolve("requests");
    this.announced = home.resolve("announced");
  }

  public Optional<Receipt> find(Origin.Request request) {
    return History.read(
        fileOf(request),
        fields -> new Receipt(new JobId(fields.text("job_id")), fields.text("digest")));
  }

  /** Records the job of a request. Call it only once the job is known to be fully created. */
  public void add(Origin.Request request, JobId id) {
    if (!Files.exists(fileOf(request))) {
      write(
          fileOf(request),
          RecordFormat.versioned().put("job_id", id.value()).put("digest", request.digest()));
    }
  }

  public boolean wasAnnounced(JobId id) {
    return Files.exists(announced.resolve(id + ".json"));
  }

  public void markAnnounced(JobId id) {
    write(announced.resolve(id + ".json"), RecordFormat.versioned());
  }

  void forget(JobId id, Optional<Origin.Request> request) throws IOException {
    if (request.isPresent()) {
      Files.deleteIfExists(fileOf(request.get()));
    }
    Files.deleteIfExists(announced.resolve(id + ".json"));
  }

  private Path fileOf(Origin.Request request) {
    return requests.resolve(request.key() + ".json");
  }

  private static void write(Path file, Fields fields) {
    try {
      AtomicFiles.write(file, Records.encode(fields));
    } catch (IOException e) {
      throw History.unusable(e);
    }
  }
}
