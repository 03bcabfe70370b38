package dev.taorun.runner;

import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.util.List;

/**
 * Manages one rank's keys in the store. There is one key per path, so an object that a restore may
 * still need is copied under {@code .taorun/held/} before it is replaced.
 */
final class Shelf {
  private final RankContext context;
  private final ResultsLayout layout;
  private final Stores stores;
  private final List<StoredOutput> outputs;
  private volatile boolean warned;

  Shelf(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
    this.stores = context.stores();
    this.outputs = context.plan().outputs().stream().map(RunnerPlan.Upload::output).toList();
  }

  List<StoredOutput> outputs() {
    return outputs;
  }

  Location keyOf(String path) {
    return layout.destination(outputs, context.rank(), path).orElseThrow();
  }

  /**
   * Copies the entry's object under {@code .taorun/held/}. An existing copy is kept, because the
   * file's own key may hold a later version by now.
   */
  void hold(Entry entry) {
    Entry.File file = entry.file().orElseThrow();
    Location key = keyOf(entry.path());
    if (!file.origin().orElse(key).equals(key)) {
      return;
    }
    Location held = layout.held(context.rank()).resolve(file.version());
    try {
      if (stores.of(held).stat(held).filter(copy -> copy.size() >= file.size()).isEmpty()) {
        stores.of(key).stat(key).ifPresent(object -> stores.copy(object, held));
      }
    } catch (StorageException e) {
      if (e.isUnreachable()) {
        throw e;
      }
      // If the store refuses the copy, the upload goes ahead: the newer file matters more than the
      // older one.
      if (!warned) {
        warned = true;
        context.say(
            "files are replaced with no copy kept, so a retry may get a mix of two saves. "
                + e.getMessage());
      }
    }
  }

  /**
   * Deletes the entry's object, after keeping a copy, so that its name can change between file and
   * folder. MinIO hides the keys below an object, and a file system cannot have a file and a folder
   * of one name.
   */
  void vacate(Entry entry) {
    hold(entry);
    stores.deleteIfAllowed(keyOf(entry.path()));
  }
}
