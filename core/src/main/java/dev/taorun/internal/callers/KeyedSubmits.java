package dev.taorun.internal.callers;

import dev.taorun.InvalidInputException;
import dev.taorun.KeyReusedException;
import dev.taorun.internal.history.Receipts;
import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.transfer.Digests;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Platform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Makes any number of submits with the same idempotency key create one job. A race between
 * processes is settled by the platform.
 */
public final class KeyedSubmits {
  private static final int MAX_KEY_LENGTH = 255;
  private static final int DIGITS = 32;

  private final Receipts receipts;
  private final List<Object> locks = Stream.generate(Object::new).limit(64).toList();

  public KeyedSubmits(Receipts receipts) {
    this.receipts = receipts;
  }

  public static Origin.Request requestOf(Optional<String> owner, String key, JobSpec job) {
    if (key.isEmpty() || key.length() > MAX_KEY_LENGTH) {
      throw new InvalidInputException(
          "Idempotency-Key", "must have 1 to " + MAX_KEY_LENGTH + " characters");
    }
    // The key, which is stored nowhere, salts the digest. Otherwise the digest could be used to
    // check a guess at one of the job's secrets.
    String asked = key + JsonText.write(sorted(JobWriter.writeWhole(job)));
    return new Origin.Request(digest(owner.orElse("") + "\n" + key), digest(asked));
  }

  /**
   * Returns the job that this request has already created on any of these sessions, or else submits
   * it.
   */
  public JobId submit(
      Origin.Request request, List<Platform.Session> sessions, Supplier<JobId> submission) {
    synchronized (locks.get(Math.floorMod(request.key().hashCode(), locks.size()))) {
      Optional<Receipts.Receipt> receipt = receipts.find(request);
      if (receipt.isPresent()) {
        requireSame(request, receipt.get().digest());
        return receipt.get().id();
      }
      Optional<Observation> made =
          sessions.stream()
              .flatMap(session -> session.findByRequest(request.key()).stream())
              .findFirst();
      made.flatMap(job -> job.origin().request())
          .ifPresent(earlier -> requireSame(request, earlier.digest()));
      JobId id =
          made.filter(job -> !job.submitIsUnfinished())
              .map(Observation::jobId)
              .orElseGet(submission);
      receipts.add(request, id);
      return id;
    }
  }

  private static void requireSame(Origin.Request request, String earlierDigest) {
    if (!request.digest().equals(earlierDigest)) {
      throw new KeyReusedException();
    }
  }

  /**
   * Sorts the keys of every map, because a client may write them in a different order when it
   * repeats a request.
   */
  private static Value sorted(Value value) {
    if (value instanceof Value.Mapping mapping) {
      Map<String, Value> entries = new TreeMap<>();
      mapping.entries().forEach((key, entry) -> entries.put(key, sorted(entry)));
      return new Value.Mapping(entries);
    }
    return value instanceof Value.Sequence list
        ? new Value.Sequence(list.items().stream().map(KeyedSubmits::sorted).toList())
        : value;
  }

  private static String digest(String text) {
    return Digests.sha256(text).substring(0, DIGITS);
  }
}
