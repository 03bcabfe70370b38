package dev.taorun.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The backend for {@code file://}, which uses folders on the machine where it runs. A listing does
 * not follow links to folders.
 */
public final class FileStorage implements StorageBackend, StorageBackend.Store {
  public static final String SCHEME = "file";

  private static final String DRAFT_PREFIX = ".taorun-draft-";

  private final String root;

  public FileStorage() {
    this("");
  }

  /** Creates a store in which this folder stands for {@code file:///}. */
  public FileStorage(String root) {
    this.root = root;
  }

  @Override
  public String id() {
    return SCHEME;
  }

  @Override
  public Set<String> schemes() {
    return Set.of(SCHEME);
  }

  @Override
  public Store open(StorageContext context) {
    return this;
  }

  @Override
  public Optional<StoredObject> stat(Location location) {
    Path file = pathOf(location);
    try {
      return location.isFolder() || !Files.isRegularFile(file)
          ? Optional.empty()
          : Optional.of(describe(location, file));
    } catch (IOException e) {
      throw failure("read", location, e);
    }
  }

  @Override
  public Stream<StoredObject> list(Location folder) {
    Path start = pathOf(folder);
    // The walk feeds the stream as it goes, so a huge folder is never held in memory.
    return Stream.of(start)
        .filter(Files::isDirectory)
        .mapMulti((top, found) -> walk(folder, top, found));
  }

  private static void walk(Location folder, Path start, Consumer<StoredObject> found) {
    try {
      Path real = start.toRealPath();
      Files.walkFileTree(
          real,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
                throws IOException {
              String name = FileNames.name(real.relativize(file));
              // A link to a file counts as that file, as in a Hugging Face cache.
              if (!name.contains(DRAFT_PREFIX) && Files.isRegularFile(file)) {
                found.accept(describe(folder.resolve(name), file));
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure)
                throws IOException {
              return failure instanceof NoSuchFileException
                  ? FileVisitResult.CONTINUE
                  : super.visitFileFailed(file, failure);
            }
          });
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    Path file = pathOf(object.location());
    try {
      if (!describe(object.location(), file).version().equals(object.version())) {
        throw new IOException("it changed while it was being read");
      }
      FileChannel channel = FileChannel.open(file);
      return new FilterInputStream(new FileContent(channel, offset, length).open(0, length)) {
        @Override
        public void close() throws IOException {
          channel.close();
        }
      };
    } catch (IOException e) {
      throw failure("read", object.location(), e);
    }
  }

  @Override
  public void write(Location location, Content content) {
    publish(
        location,
        content,
        (draft, file) -> {
          removeEmptyFolders(file);
          Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
          return true;
        });
  }

  /** A hard link, unlike a rename, never replaces a file. */
  @Override
  public boolean create(Location location, Content content) {
    return publish(
        location,
        content,
        (draft, file) -> {
          try {
            Files.createLink(file, draft);
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          }
        });
  }

  private interface Naming {
    boolean name(Path draft, Path file) throws IOException;
  }

  private boolean publish(Location location, Content content, Naming naming) {
    Path file = pathOf(location);
    Path draft = file.resolveSibling(DRAFT_PREFIX + UUID.randomUUID());
    try {
      if (!Files.isDirectory(requireNonNull(file.getParent()))) {
        Files.createDirectories(file.getParent());
      }
      try (InputStream input = content.open(0, content.size())) {
        Files.copy(input, draft);
        return naming.name(draft, file);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failure("write", location, e);
    }
  }

  /**
   * Deletes a tree of empty folders. In a store a folder exists only through its files, so one
   * whose files are gone must not block a new file of that name.
   */
  private static void removeEmptyFolders(Path top) throws IOException {
    if (Files.isDirectory(top, LinkOption.NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(top)) {
        for (Path child : children) {
          removeEmptyFolders(child);
        }
      }
      Files.delete(top);
    }
  }

  @Override
  public void delete(Location location) {
    try {
      if (location.isFolder() && Files.isDirectory(pathOf(location))) {
        removeEmptyFolders(pathOf(location));
      } else {
        Files.deleteIfExists(pathOf(location));
      }
    } catch (IOException e) {
      throw failure("delete", location, e);
    }
  }

  private static StoredObject describe(Location location, Path file) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    Instant modified = attributes.lastModifiedTime().toInstant();
    return StoredObject.builder(location, attributes.size())
        .modifiedAt(modified)
        .version(attributes.size() + "@" + modified)
        .build();
  }

  private Path pathOf(Location location) {
    return FileNames.path(root + "/" + location.path());
  }

  private static StorageException failure(String verb, Location location, IOException cause) {
    return StorageException.refused(
        "Cannot " + verb + " " + location + ": " + IoErrors.describe(cause), cause);
  }
}
