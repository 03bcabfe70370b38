package dev.taorun.platform.kubernetes.observe;

import com.google.gson.JsonParseException;
import dev.taorun.model.JobId;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.spi.Changes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches a namespace's Jobs and their pods, with one watch for each kind, and reports which jobs
 * have changed.
 */
public final class NamespaceWatch implements Changes.Feed {
  private final List<ChangeFeed> feeds;

  /** The only part of a watch event that is parsed. */
  private record Event(@Nullable Subject object) {}

  private record Subject(@Nullable Metadata metadata) {}

  private record Metadata(@Nullable String name, @Nullable Map<String, String> labels) {}

  public NamespaceWatch(KubeClient client, Changes changes) {
    KubeClient.Operation jobs = client.selectJobs(Marks.FORMAT_LABEL);
    KubeClient.Operation pods = client.selectPods(Marks.FORMAT_LABEL);
    Consumer<String> onJobEvent =
        line -> LastWord.in(line).ifPresentOrElse(changes::removed, () -> tell(line, changes));
    this.feeds =
        List.of(
            ChangeFeed.start(client, jobs, onJobEvent, changes::anyMayHaveChanged),
            ChangeFeed.start(
                client, pods, line -> tell(line, changes), changes::anyMayHaveChanged));
  }

  @Override
  public void close() {
    feeds.forEach(ChangeFeed::close);
  }

  private static void tell(String line, Changes changes) {
    try {
      Optional.ofNullable(KubeJson.parse(line, Event.class))
          .map(Event::object)
          .map(Subject::metadata)
          .map(
              metadata ->
                  KubeJson.map(metadata.labels())
                      .getOrDefault(Marks.JOB_NAME_LABEL, metadata.name()))
          .map(JobId::new)
          .ifPresentOrElse(changes::changed, changes::anyMayHaveChanged);
    } catch (JsonParseException | IllegalArgumentException e) {
      changes.anyMayHaveChanged();
    }
  }
}
