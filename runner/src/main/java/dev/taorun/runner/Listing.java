package dev.taorun.runner;

import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The objects of one input, kept in a file because a million of them would not fit in the runner's
 * heap. Unlike the store's own listing, it can be read many times, and is the same each time.
 *
 * @param source the input, whose scheme and bucket all the objects share
 */
record Listing(Location source, Path file) {
  /** Replaces the file with these objects. */
  static Listing write(Location source, Path file, Stream<StoredObject> objects) {
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      objects.forEachOrdered(object -> append(object, out));
      out.writeBoolean(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Listing(source, file);
  }

  void forEach(Consumer<StoredObject> action) {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      while (in.readBoolean()) {
        action.accept(next(in));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void append(StoredObject object, DataOutputStream out) {
    try {
      out.writeBoolean(true);
      out.writeUTF(object.location().path());
      out.writeLong(object.size());
      out.writeBoolean(object.version().isPresent());
      if (object.version().isPresent()) {
        out.writeUTF(object.version().get());
      }
      out.writeBoolean(object.modifiedAt().isPresent());
      if (object.modifiedAt().isPresent()) {
        Instant modified = object.modifiedAt().get();
        out.writeLong(modified.getEpochSecond());
        out.writeInt(modified.getNano());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private StoredObject next(DataInputStream in) throws IOException {
    Location location = new Location(source.scheme(), source.authority(), in.readUTF());
    StoredObject.Builder object = StoredObject.builder(location, in.readLong());
    if (in.readBoolean()) {
      object.version(in.readUTF());
    }
    if (in.readBoolean()) {
      object.modifiedAt(Instant.ofEpochSecond(in.readLong(), in.readInt()));
    }
    return object.build();
  }
}
