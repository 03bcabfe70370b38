package dev.taorun.internal.transfer;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Network;
import dev.taorun.spi.Platform;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.IOException;
import java.io.InputStream;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Opens one store per backend, when a location first needs it, and closes them all. */
public final class Stores implements AutoCloseable {
  private static final int MAX_REMOTE_RECORD_MEBIBYTES = 2;
  private static final int MAX_READS_OF_CHANGING = 5;

  private final List<StorageBackend> backends;
  private final StorageContext context;
  private final Map<String, StorageBackend.Store> opened;
  private final Supplier<Optional<StorageBackend.Store>> farFiles;

  private record Context(
      Map<String, String> environment, Consumer<String> notices, boolean isForRemoteCaller)
      implements StorageContext {
    @Override
    public void notice(String message) {
      notices.accept(message);
    }

    @Override
    public String toString() {
      return "StorageContext";
    }
  }

  public Stores(
      Collection<StorageBackend> backends,
      Map<String, String> environment,
      Consumer<String> notices) {
    this(backends, new Context(environment, notices, false));
  }

  private Stores(Collection<StorageBackend> backends, StorageContext context) {
    this(backends, context, new HashMap<>(), Optional::empty);
  }

  private Stores(
      Collection<StorageBackend> backends,
      StorageContext context,
      Map<String, StorageBackend.Store> opened,
      Supplier<Optional<StorageBackend.Store>> farFiles) {
    this.backends = List.copyOf(backends);
    this.context = context;
    this.opened = opened;
    this.farFiles = farFiles;
  }

  /**
   * The same open stores, with {@code file://} meaning what it means for this job on its platform.
   */
  public Stores forJob(Platform.Session session, JobId id) {
    return new Stores(backends, context, opened, () -> session.files(id));
  }

  public static Stores forRemoteCaller(
      Collection<StorageBackend> backends,
      Map<String, String> environment,
      Consumer<String> notices) {
    return new Stores(backends, new Context(environment, notices, true));
  }

  public boolean serves(Location location) {
    return backends.stream().anyMatch(backend -> backend.schemes().contains(location.scheme()));
  }

  /** Throws {@link IllegalArgumentException} if no installed backend serves the location. */
  public StorageBackend backendOf(Location location) {
    return backends.stream()
        .filter(backend -> backend.schemes().contains(location.scheme()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "no storage backend for "
                        + location.scheme()
                        + "://; "
                        + (context.isForRemoteCaller() ? "open to remote callers: " : "installed: ")
                        + schemes()));
  }

  /** Parses a job's URI. Throws {@link IllegalArgumentException} unless ranks could use it. */
  public Location usable(String uri) {
    if (uri.matches("(?s)[^/]*//[^/]*@.*")) {
      throw new IllegalArgumentException(
          "a URI must not hold a login; give credentials in the environment");
    }
    Location location = Location.parse(uri);
    backendOf(location);
    boolean isFile = location.scheme().equals(FileStorage.SCHEME);
    if (isFile != location.authority().isEmpty()) {
      String fault =
          isFile ? "must have an absolute path, as in file:///data/set" : "names no bucket";
      throw new IllegalArgumentException("'" + uri + "' " + fault);
    }
    return location;
  }

  public StorageBackend.Store of(Location location) {
    StorageBackend backend;
    try {
      backend = backendOf(location);
    } catch (IllegalArgumentException e) {
      throw StorageException.refused("Cannot reach " + location + ": " + e.getMessage(), e);
    }
    Optional<StorageBackend.Store> far =
        backend.id().equals(FileStorage.SCHEME) ? farFiles.get() : Optional.empty();
    synchronized (opened) {
      return far.orElseGet(() -> opened.computeIfAbsent(backend.id(), id -> backend.open(context)));
    }
  }

  public Optional<Location> defaultResultsRoot() {
    return backends.stream()
        .flatMap(
            backend ->
                askOfAll(backend, () -> backend.defaultResultsRoot(context))
                    .flatMap(root -> root)
                    .stream())
        .findFirst();
  }

  /** The variables from which the installed backends would take a results root. */
  public Stream<String> resultsRootVariables() {
    return backends.stream().flatMap(backend -> backend.resultsRootVariable().stream());
  }

  /**
   * The authorities that every store trusts beside Java's own. An unusable file is only noticed,
   * because a store that needs it refuses to connect.
   */
  public List<X509Certificate> sharedAuthorities() {
    try {
      return Network.of(context.environment()).authorities();
    } catch (InvalidInputException e) {
      context.notice("The runner goes without " + e.getMessage() + ".");
      return List.of();
    }
  }

  public Variables jobVariables() {
    return backends.stream()
        .flatMap(backend -> askOfAll(backend, () -> backend.jobVariables(context)).stream())
        .reduce(Variables.NONE, Variables::and);
  }

  /**
   * For what every job asks of every backend, so that a broken one stops only the jobs that use it.
   */
  private <T> Optional<T> askOfAll(StorageBackend backend, Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (RuntimeException e) {
      context.notice("The storage plugin '" + backend.id() + "' failed, and is passed over: " + e);
      return Optional.empty();
    }
  }

  public List<StoredObject> list(Location folder) {
    try (Stream<StoredObject> objects = of(folder).list(folder.asFolder())) {
      return objects.toList();
    }
  }

  /** A job can write its own records, and must not be able to fill a server's memory with them. */
  public void requireSmall(Location what, long bytes) {
    requireSmall(what, bytes, MAX_REMOTE_RECORD_MEBIBYTES);
  }

  public void requireSmall(Location what, long bytes, int mebibytes) {
    if (context.isForRemoteCaller() && bytes > (long) mebibytes << 20) {
      throw StorageException.refused(
          what
              + " is over "
              + mebibytes
              + " MiB, which is more than a server reads of a job's records",
          null);
    }
  }

  /** Reads one of our records. */
  public byte[] read(StoredObject record) {
    requireSmall(record.location(), record.size());
    return readUpTo(record, record.size());
  }

  /** Reads an object that a running job may replace at any moment, which would fail the read. */
  public <T> T readNewest(StoredObject seen, Function<StoredObject, T> reader) {
    StoredObject object = seen;
    for (int tries = 1; ; tries++) {
      try {
        return reader.apply(object);
      } catch (StorageException e) {
        Optional<String> failed = object.version();
        if (e.isUnreachable() || tries == MAX_READS_OF_CHANGING) {
          throw e;
        }
        object =
            of(seen.location())
                .stat(seen.location())
                .filter(now -> !now.version().equals(failed))
                .orElseThrow(() -> e);
      }
    }
  }

  /** Reads the start of an object. */
  public byte[] readUpTo(StoredObject object, long limit) {
    long length = Math.min(limit, object.size());
    try (InputStream input = of(object.location()).read(object, 0, length)) {
      return input.readNBytes(Math.toIntExact(length));
    } catch (IOException e) {
      throw StorageException.unreachable("Cannot read " + object + ": " + IoErrors.describe(e), e);
    }
  }

  public void write(Location location, byte[] content) {
    of(location).write(location, Content.of(content));
  }

  /** Within one store, no byte passes through this process if the store can help it. */
  public void copy(StoredObject source, Location target) {
    StorageBackend.Store from = of(source.location());
    if (from.equals(of(target))) {
      from.copy(source, target);
    } else {
      of(target).write(target, Content.of(from, source));
    }
  }

  /** Finds out by writing, which is the only way to know. */
  public void requireWritable(Location folder) {
    Location probe = folder.resolve(".taorun-probe-" + UUID.randomUUID());
    write(probe, new byte[0]);
    deleteIfAllowed(probe);
  }

  /** Many policies grant writing and not deleting, and a job needs only the first. */
  public boolean deleteIfAllowed(Location location) {
    try {
      of(location).delete(location);
      return true;
    } catch (StorageException e) {
      return false;
    }
  }

  @Override
  public void close() {
    synchronized (opened) {
      opened.values().forEach(StorageBackend.Store::close);
      opened.clear();
    }
  }

  private String schemes() {
    return backends.stream()
        .flatMap(backend -> backend.schemes().stream())
        .sorted()
        .map(scheme -> scheme + "://")
        .collect(joining(", "));
  }
}
