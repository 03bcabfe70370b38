package dev.taorun.runner;

import static java.util.stream.Collectors.toSet;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Selection;
import dev.taorun.internal.transfer.Retry;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.Location;
import dev.taorun.model.TransferProgress;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the objects that an input stands for. */
record InputLister(RankContext context, Retry retry) {
  /** Lists the input into this file, and says in the log how large it is. */
  Listing list(RunnerPlan.Input input, Path file) {
    Listing listing =
        input.folder()
            ? listFolder(input, file)
            : Listing.write(input.source(), file, Stream.of(stat(input.source())));
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    listing.forEach(
        object -> {
          if (!object.location().isFolder()) {
            sizes.accept(object.size());
          }
        });
    context.say(
        Activity.FETCHING.opening()
            + input.source()
            + " to "
            + input.path()
            + ": "
            + summary(sizes));
    return listing;
  }

  StoredObject stat(Location location) {
    return retry
        .call(() -> context.stores().of(location).stat(location))
        .orElseThrow(() -> gone(location));
  }

  static TransferProgress summary(LongSummaryStatistics sizes) {
    return new TransferProgress(sizes.getCount(), sizes.getCount(), sizes.getSum(), sizes.getSum());
  }

  private Listing listFolder(RunnerPlan.Input input, Path file) {
    Location source = input.source();
    Set<String> wanted = input.selection().map(found -> namesIn(found, source)).orElse(Set.of());
    return retry.call(
        () -> {
          Sieve sieve = new Sieve(source, wanted);
          try (Stream<StoredObject> objects = context.stores().of(source).list(source.asFolder())) {
            Listing listing = Listing.write(source, file, objects.filter(sieve::keeps));
            sieve.requireAllFound();
            return listing;
          }
        });
  }

  private Set<String> namesIn(Selection selection, Location source) {
    try {
      return selection.namesIn(context.pathOf(selection.annotationPlace())).stream()
          .map(name -> name.replaceFirst("^\\./", ""))
          .collect(toSet());
    } catch (IOException e) {
      throw StorageException.refused(
          "the annotation for " + source + " is not JSON or JSON Lines", e);
    }
  }

  private static StorageException gone(Location location) {
    return StorageException.refused(location + " does not exist any more", null);
  }

  /** Picks the wanted objects out of one listing of a folder. */
  private static final class Sieve {
    private final Location folder;
    private final boolean wantsAll;
    private final Set<String> missing;
    private boolean sawAny;

    /** An annotation that names no file has another format, so the whole folder is fetched. */
    Sieve(Location folder, Set<String> wanted) {
      this.folder = folder;
      this.wantsAll = wanted.isEmpty();
      this.missing = new HashSet<>(wanted);
    }

    boolean keeps(StoredObject object) {
      sawAny = true;
      String name = folder.relativize(object.location());
      if (!name.isEmpty() && !SafeFolder.isSafe(name)) {
        throw StorageException.refused(
            object + " has a name that leads out of its folder; remove or rename it", null);
      }
      return wantsAll || object.location().isFolder() || missing.remove(name);
    }

    void requireAllFound() {
      if (!sawAny) {
        throw gone(folder);
      }
      if (!missing.isEmpty()) {
        throw StorageException.refused(
            "the annotation names '" + missing.iterator().next() + "', which is not in " + folder,
            null);
      }
    }
  }
}
