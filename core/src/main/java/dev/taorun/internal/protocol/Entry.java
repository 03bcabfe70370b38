package dev.taorun.internal.protocol;

import dev.taorun.model.Location;
import java.time.Instant;
import java.util.Optional;

/**
 * A file, link or folder in one rank's outputs.
 *
 * @param path the output's name, then the path within it
 * @param modifiedAt its modification time, as the job sees it
 * @param changedAt when it was last written, in milliseconds on the store's clock
 * @param age the number of restores that it has been through since it was written
 * @param stamp a hash of its attributes on the rank's disk, by which the runner detects a change
 */
public record Entry(
    String path, Body body, Instant modifiedAt, long changedAt, int age, State state, long stamp) {
  /** What is at the path. */
  public sealed interface Body {}

  /**
   * A stored file.
   *
   * @param version an id for the file's content. It stays the same while the file is only appended
   *     to
   * @param fingerprint a checksum of the file's two ends; see {@code Fingerprints}
   * @param origin the object that a restore read the file from; empty once the file is stored under
   *     its own key
   */
  public record File(
      long size,
      boolean executable,
      String version,
      long fingerprint,
      Growth growth,
      Optional<Location> origin)
      implements Body {}

  /** A symbolic link, whose target is relative to its folder. */
  public record Link(String target) implements Body {}

  /** A folder, which may be empty. */
  public record Folder() implements Body {}

  /**
   * Whether a file was still growing when it was stored. The constants' names are stored, so they
   * must not change.
   */
  public enum Growth {
    NONE,
    /** The file was closed, and had only been appended to since the previous upload. */
    APPENDED,
    /** The file's writer still had it open. */
    OPEN
  }

  /**
   * Whether the job still has the entry. The constants' names are stored, so they must not change.
   */
  public enum State {
    PRESENT,
    /**
     * The rank wrote the file in an earlier attempt, and the restore did not give it back to this
     * rank.
     */
    KEPT,
    /** The job has deleted the file, but its object is still in the store. */
    DELETED
  }

  public Optional<File> file() {
    return body instanceof File file ? Optional.of(file) : Optional.empty();
  }

  public boolean isFolder() {
    return body instanceof Folder;
  }

  public boolean isDeleted() {
    return state == State.DELETED;
  }

  public boolean isGrowing() {
    return body instanceof File file && file.growth() != Growth.NONE;
  }

  /** Whether it was stored while its writer had it open. */
  public boolean wasOpen() {
    return body instanceof File file && file.growth() == Growth.OPEN;
  }

  /**
   * Whether this is the first part of a file that a program can load only whole, such as a pickle
   * that was still open. A restore leaves such files out.
   */
  public boolean isStump() {
    return wasOpen() && OutputPaths.isDump(path);
  }

  /** The path that it points to, if it is a link. */
  public Optional<String> target() {
    return body instanceof Link link
        ? Optional.of(OutputPaths.resolveLink(path, link.target()))
        : Optional.empty();
  }

  public Entry in(State newState) {
    return new Entry(path, body, modifiedAt, changedAt, age, newState, stamp);
  }

  public Entry with(Body newBody) {
    return new Entry(path, newBody, modifiedAt, changedAt, age, state, stamp);
  }

  /**
   * Returns the entry as it is after one more restore, which put it at this path with this stamp.
   */
  public Entry restored(String newPath, long newStamp) {
    return new Entry(newPath, body, modifiedAt, changedAt, age + 1, State.PRESENT, newStamp);
  }
}
