package dev.taorun.spi;

import dev.taorun.model.Location;
import java.time.Instant;
import java.util.Optional;

/** An object in a store, as it was when it was looked at. */
public final class StoredObject {
  private final Location location;
  private final long size;
  private final Optional<String> version;
  private final Optional<Instant> modifiedAt;

  private StoredObject(Builder builder) {
    location = builder.location;
    size = builder.size;
    version = builder.version;
    modifiedAt = builder.modifiedAt;
  }

  public static Builder builder(Location location, long size) {
    return new Builder(location, size);
  }

  public Location location() {
    return location;
  }

  public long size() {
    return size;
  }

  /** A value that changes whenever the content does, such as an ETag. */
  public Optional<String> version() {
    return version;
  }

  public Optional<Instant> modifiedAt() {
    return modifiedAt;
  }

  @Override
  public String toString() {
    return location.toString();
  }

  /** Builds a {@link StoredObject}. */
  public static final class Builder {
    private final Location location;
    private final long size;
    private Optional<String> version = Optional.empty();
    private Optional<Instant> modifiedAt = Optional.empty();

    private Builder(Location location, long size) {
      this.location = location;
      this.size = size;
    }

    public Builder version(String version) {
      this.version = Optional.of(version);
      return this;
    }

    public Builder modifiedAt(Instant modifiedAt) {
      this.modifiedAt = Optional.of(modifiedAt);
      return this;
    }

    public StoredObject build() {
      return new StoredObject(this);
    }
  }
}
