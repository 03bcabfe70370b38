package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.AbstractList;
import java.util.Collections;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files at the far end of a {@link Shell}. It treats links and drafts as the store for this
 * machine's files does.
 */
record ShellStore(Shell shell, String root) implements StorageBackend.Store {
  private static final String DRAFT_PREFIX = ".taorun-draft-";
  private static final int PIECE_BYTES = 8 << 20;

  /** Only a path's start can have two slashes, so no name can pass for the start of an entry. */
  private static final Pattern ENTRY =
      Pattern.compile(
          "(\\p{XDigit}+) (\\d+) (\\S+) (\\S+) \\+0000 /(/.*?)\n(?=\\p{XDigit}+ \\d+ \\S+ \\S+ \\+0000 //|\\z)",
          Pattern.DOTALL);

  private static final String STAT = "stat -L -c '%f %s %y %n'";
  private static final String SETTINGS = "export TZ=UTC0 LC_ALL=C\n";

  @Override
  public Optional<StoredObject> stat(Location location) {
    return location.isFolder()
        ? Optional.empty()
        : objectsIn(run("read", location, "[[ ! -f $file ]] || " + STAT + " \"/$file\""))
            .findFirst();
  }

  @Override
  public Stream<StoredObject> list(Location folder) {
    // A file that is gone by now, or a link that leads nowhere, is no failure.
    String script =
        """
        [[ -d $file ]] || exit 0
        { find -H "/$file" \\( -type f -o -type l \\) -exec %s {} + 2>&1 >&3 | grep -E ': (Permission denied|Input/output error|Stale file handle)$' >&2; } 3>&1
        (($? != 0))"""
            .formatted(STAT);
    return objectsIn(run("list", folder, script))
        .filter(object -> !object.location().path().contains(DRAFT_PREFIX));
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    // Each piece is read when its turn comes.
    return new SequenceInputStream(
        Collections.enumeration(
            new AbstractList<InputStream>() {
              @Override
              public int size() {
                return (int) ((length + PIECE_BYTES - 1) / PIECE_BYTES);
              }

              @Override
              public InputStream get(int index) {
                long done = (long) index * PIECE_BYTES;
                return piece(object, offset + done, length - done);
              }
            }));
  }

  private InputStream piece(StoredObject object, long offset, long length) {
    int size = (int) Math.min(PIECE_BYTES, length);
    byte[] reply =
        run(
                "read",
                object.location(),
                "tail -c +%d \"$file\" 2>/dev/null | head -c %d; %s \"/$file\""
                    .formatted(offset + 1, size, STAT))
            .bytes();
    String after = reply.length < size ? "" : new String(reply, size, reply.length - size, UTF_8);
    if (objectsIn(after).noneMatch(now -> now.version().equals(object.version()))) {
      throw StorageException.refused(
          "Cannot read " + object + ": it changed while it was being read", null);
    }
    return new ByteArrayInputStream(reply, 0, size);
  }

  @Override
  public void write(Location location, Content content) {
    publish(location, content, "mv -fT \"$draft\" \"$file\"");
  }

  /** A hard link, unlike a rename, never replaces a file. */
  @Override
  public boolean create(Location location, Content content) {
    return publish(location, content, "{ ln \"$draft\" \"$file\" && echo made || [[ -f $file ]]; }")
        .text()
        .contains("made");
  }

  @Override
  public void copy(StoredObject source, Location target) {
    run(
        "write",
        target,
        drafting(
            "cat " + Bash.quote(pathOf(source.location())),
            source.size(),
            "mv -fT \"$draft\" \"$file\""));
  }

  @Override
  public void delete(Location location) {
    run(
        "delete",
        location,
        "if [[ -d $file ]]; then find \"$file\" -depth -type d -exec rmdir {} +; else rm -f \"$file\"; fi");
  }

  private Shell.Reply publish(Location location, Content content, String naming) {
    return run("write", location, drafting("cat", content.size(), naming), content);
  }

  /** The size shows whether the connection broke. */
  private static String drafting(String source, long size, String naming) {
    return """
        draft=${file%%/*}/%s
        trap 'rm -f "$draft"' EXIT
        mkdir -p "${file%%/*}/" && %s >"$draft" && (($(stat -c %%s "$draft") == %d)) && %s"""
        .formatted(DRAFT_PREFIX + UUID.randomUUID(), source, size, naming);
  }

  private Stream<StoredObject> objectsIn(Shell.Reply reply) {
    return objectsIn(reply.text());
  }

  private Stream<StoredObject> objectsIn(String listing) {
    return ENTRY
        .matcher(listing)
        .results()
        .filter(entry -> entry.group(1).matches("8..."))
        .map(
            entry -> {
              long size = Long.parseLong(entry.group(2));
              Instant modified = Instant.parse(entry.group(3) + "T" + entry.group(4) + "Z");
              return StoredObject.builder(
                      Location.parse("file://" + entry.group(5).substring(root.length())), size)
                  .modifiedAt(modified)
                  .version(size + "@" + modified)
                  .build();
            });
  }

  private String pathOf(Location location) {
    return root + "/" + location.path();
  }

  private Shell.Reply run(String verb, Location location, String script) {
    return run(verb, location, script, Content.of(new byte[0]));
  }

  private Shell.Reply run(String verb, Location location, String script, Content input) {
    try {
      return shell
          .run(SETTINGS + "file=" + Bash.quote(pathOf(location)) + "\n" + script, input)
          .orRefuse("Cannot " + verb + " " + location);
    } catch (PlatformException e) {
      String message = String.valueOf(e.getMessage());
      throw e.isUnreachable()
          ? StorageException.unreachable(message, e)
          : StorageException.refused(message, e);
    }
  }
}
