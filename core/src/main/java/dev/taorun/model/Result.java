package dev.taorun.model;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One stored output file of a job. */
public final class Result {
  private final String path;
  private final Location uri;
  private final long size;
  private final boolean checkpoint;
  private final boolean deleted;

  private Result(Builder builder) {
    path = builder.path;
    uri = builder.uri;
    size = builder.size;
    checkpoint = builder.checkpoint;
    deleted = builder.deleted;
  }

  public static Builder builder(String path, Location uri, long size) {
    return new Builder(path, uri, size);
  }

  /** Where a download puts it, relative to the chosen folder. */
  public String path() {
    return path;
  }

  public Location uri() {
    return uri;
  }

  public long size() {
    return size;
  }

  /** Whether its name is that of a model checkpoint. */
  public boolean checkpoint() {
    return checkpoint;
  }

  /**
   * Whether the job has deleted it. It is still in the store, but no retry or resume gets it back.
   *
   * @since 0.2.0
   */
  public boolean deleted() {
    return deleted;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Result that
        && path.equals(that.path)
        && uri.equals(that.uri)
        && size == that.size
        && checkpoint == that.checkpoint
        && deleted == that.deleted;
  }

  @Override
  public int hashCode() {
    return Objects.hash(path, uri, size, checkpoint, deleted);
  }

  @Override
  public String toString() {
    return path;
  }

  /** Builds a {@link Result}. */
  public static final class Builder {
    private final String path;
    private final Location uri;
    private final long size;
    private boolean checkpoint;
    private boolean deleted;

    private Builder(String path, Location uri, long size) {
      this.path = path;
      this.uri = uri;
      this.size = size;
    }

    public Builder checkpoint(boolean checkpoint) {
      this.checkpoint = checkpoint;
      return this;
    }

    /**
     * Sets {@link Result#deleted}.
     *
     * @since 0.2.0
     */
    public Builder deleted(boolean deleted) {
      this.deleted = deleted;
      return this;
    }

    public Result build() {
      return new Result(this);
    }
  }
}
