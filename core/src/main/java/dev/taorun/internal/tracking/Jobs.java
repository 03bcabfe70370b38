package dev.taorun.internal.tracking;

import dev.taorun.internal.history.History;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import java.util.function.Consumer;

/** Finds jobs by id: where the history says that they run, else on the default target. */
public record Jobs(Sessions sessions, Stores stores, History history, Settings settings) {
  Consumer<String> notices() {
    return settings.notices();
  }

  public TrackedJob find(JobId id) {
    return new TrackedJob(
        this, id, history.find(id).map(JobRecord::target).orElseGet(sessions::defaultTarget));
  }
}
