package dev.taorun.internal.history;

import dev.taorun.TaorunException;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.JobId;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The jobs that this machine knows, with one file for each. Files are replaced atomically, so
 * readers need no lock. Writers take a lock that also excludes other processes.
 */
public final class History {
  private static final String SUFFIX = ".json";
  private static final Pattern RECORD_NAME =
      Pattern.compile("([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)\\.json");

  /** A file lock is held by the whole JVM, so threads within the JVM need a lock of their own. */
  private static final Object JVM_LOCK = new Object();

  /** Log tails are far larger than records, and a stored log outlasts them anyway. */
  private static final Duration TAIL_LIFE = Duration.ofDays(30);

  private static final Duration SWEEP_INTERVAL = Duration.ofDays(1);

  private final KeptCode code;
  private final GroupHistory groups;
  private final Receipts receipts;
  private final Path records;
  private final Path tails;
  private final Consumer<String> notices;

  public History(Path home, Consumer<String> notices) {
    this.records = home.resolve("history");
    this.tails = home.resolve("log-tails");
    this.code = new KeptCode(home);
    this.groups = new GroupHistory(home);
    this.receipts = new Receipts(home);
    this.notices = notices;
  }

  public GroupHistory groups() {
    return groups;
  }

  public KeptCode code() {
    return code;
  }

  public Optional<JobRecord> find(JobId id) {
    return read(fileOf(records, id), RecordFormat::decodeRecord);
  }

  public boolean knows(JobId id) {
    return Files.exists(fileOf(records, id));
  }

  /** Reads every record. One that cannot be read is skipped with a notice. */
  public List<JobRecord> all() {
    List<JobRecord> all = new ArrayList<>();
    for (Path file : recordFiles()) {
      try {
        read(file, RecordFormat::decodeRecord).ifPresent(all::add);
      } catch (TaorunException e) {
        notices.accept(String.valueOf(e.getMessage()));
      }
    }
    return all;
  }

  /** The id of every record, without reading any. */
  public List<JobId> ids() {
    return recordFiles().stream()
        .map(file -> RECORD_NAME.matcher(file.getFileName().toString()))
        .filter(Matcher::matches)
        .map(name -> new JobId(name.group(1)))
        .toList();
  }

  private List<Path> recordFiles() {
    try (Stream<Path> files = Files.list(records)) {
      return files.filter(file -> file.toString().endsWith(SUFFIX)).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Returns false, and writes nothing, if the id is taken. */
  public boolean create(JobRecord record) {
    return replaceIf(() -> !knows(record.id()), record);
  }

  /**
   * Changes the stored record, or the given one if none is stored, and returns the result.
   *
   * @param change is applied again if another writer was quicker, so it must have no side effects
   */
  public JobRecord update(JobRecord ifAbsent, UnaryOperator<JobRecord> change) {
    Path file = fileOf(records, ifAbsent.id());
    while (true) {
      Optional<byte[]> content = contentOf(file);
      Optional<JobRecord> stored =
          content.map(bytes -> decode(file, bytes, RecordFormat::decodeRecord));
      JobRecord changed = change.apply(stored.orElse(ifAbsent));
      if (stored.equals(Optional.of(changed))
          || replaceIf(
              () -> Arrays.equals(contentOf(file).orElse(null), content.orElse(null)), changed)) {
        return changed;
      }
    }
  }

  /**
   * The lock covers only the check and the rename, so that writers do not wait for each other's
   * disk writes.
   */
  private boolean replaceIf(BooleanSupplier isAsExpected, JobRecord record) {
    try {
      return AtomicFiles.write(
          records,
          Records.encode(RecordFormat.encode(record)),
          draft ->
              locked(
                  () -> {
                    if (!isAsExpected.getAsBoolean()) {
                      return false;
                    }
                    Files.move(draft, fileOf(records, record.id()), StandardCopyOption.ATOMIC_MOVE);
                    return true;
                  }));
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /**
   * Forgets a job whose submit has failed. If it was canceled in the meantime, its record stays.
   */
  public void deleteUnlessCanceled(JobId id) {
    locked(
        () -> {
          if (find(id).filter(JobRecord::cancelRequested).isPresent()) {
            return false;
          }
          return remove(id);
        });
  }

  /** Removes all that is kept of a job, with the idempotency key that created it. */
  public void forget(JobId id) {
    locked(
        () -> {
          receipts.forget(id, find(id).flatMap(record -> record.origin().request()));
          return remove(id);
        });
  }

  /** The record goes last, so that a removal which fails can be repeated. */
  private boolean remove(JobId id) throws IOException {
    code.forget(id);
    Files.deleteIfExists(secretsOf(id));
    Files.deleteIfExists(fileOf(tails, id));
    return Files.deleteIfExists(fileOf(records, id));
  }

  public GuessedSecrets guessedSecrets(JobId id) {
    return read(secretsOf(id), RecordFormat::decodeSecrets).orElse(GuessedSecrets.NONE);
  }

  /**
   * Stores guessed secrets in a separate file, so that the job's record is safe to show and copy.
   */
  public void keep(JobId id, GuessedSecrets secrets) {
    if (!secrets.equals(GuessedSecrets.NONE)) {
      try {
        AtomicFiles.write(secretsOf(id), Records.encode(RecordFormat.encode(secrets)));
      } catch (IOException e) {
        throw unusable(e);
      }
    }
  }

  /** The name must not end in {@code .json}, because every release reads such files as records. */
  private Path secretsOf(JobId id) {
    return records.resolve(id + ".secrets");
  }

  public List<LogTail> tails(JobId id) {
    Path file = fileOf(tails, id);
    return isOlderThan(TAIL_LIFE, file)
        ? List.of()
        : read(file, RecordFormat::decodeTails).orElse(List.of());
  }

  /** Replaces the tails of these ranks, and keeps those of others. */
  public void saveTails(JobId id, List<LogTail> fresh) {
    if (fresh.isEmpty()) {
      return;
    }
    locked(
        () -> {
          Map<Integer, LogTail> byRank = new TreeMap<>();
          Stream.concat(tails(id).stream(), fresh.stream())
              .forEach(tail -> byRank.put(tail.rank(), tail));
          AtomicFiles.write(
              fileOf(tails, id),
              Records.encode(RecordFormat.encodeTails(List.copyOf(byRank.values()))));
          removeExpiredTails();
          return true;
        });
  }

  private void removeExpiredTails() throws IOException {
    Path lastSweep = tails.resolve(".swept");
    if (isOlderThan(SWEEP_INTERVAL, lastSweep)) {
      try (Stream<Path> files = Files.list(tails)) {
        for (Path expired : files.filter(file -> isOlderThan(TAIL_LIFE, file)).toList()) {
          Files.deleteIfExists(expired);
        }
      }
      Files.writeString(lastSweep, Instant.now().toString());
    }
  }

  /** A file that is missing counts as old. */
  private static boolean isOlderThan(Duration age, Path file) {
    return Instant.ofEpochMilli(file.toFile().lastModified()).plus(age).isBefore(Instant.now());
  }

  private interface Change<T> {
    T apply() throws IOException;
  }

  private <T> T locked(Change<T> change) {
    synchronized (JVM_LOCK) {
      try {
        Files.createDirectories(records);
        try (FileChannel lock =
            FileChannel.open(
                records.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
          lock.lock();
          return change.apply();
        }
      } catch (IOException e) {
        throw unusable(e);
      }
    }
  }

  static <T> Optional<T> read(Path file, Function<Fields, T> decoder) {
    return contentOf(file).map(content -> decode(file, content, decoder));
  }

  private static <T> T decode(Path file, byte[] content, Function<Fields, T> decoder) {
    return Records.decode(content, file.toString(), RecordFormat.VERSION, decoder);
  }

  private static Optional<byte[]> contentOf(Path file) {
    try {
      return Optional.of(Files.readAllBytes(file));
    } catch (IOException e) {
      if (e instanceof NoSuchFileException || !Files.exists(file)) {
        return Optional.empty();
      }
      throw unusable(e);
    }
  }

  private static Path fileOf(Path folder, JobId id) {
    return folder.resolve(id + SUFFIX);
  }

  static TaorunException unusable(IOException cause) {
    return new TaorunException(
        "Cannot use the history: "
            + IoErrors.describe(cause)
            + ". Set TAORUN_HOME to a folder that you can write.",
        cause);
  }
}
