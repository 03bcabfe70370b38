package dev.taorun.platform.kubernetes.observe;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.taorun.PlatformException;
import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.client.AddOns;
import dev.taorun.platform.kubernetes.manifest.Gang;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a queue or a gang scheduler why it is holding a job. The pods cannot explain such a wait,
 * because they either do not exist yet or report no reason.
 */
record Holds(AddOns addOns) {
  /** The conditions of a Kueue Workload that mean that it is waiting, most informative first. */
  private static final List<List<String>> WORKLOAD_WAITS =
      List.of(
          List.of("Evicted", "True"),
          List.of("QuotaReserved", "False"),
          List.of("Admitted", "False"));

  Optional<Reason> of(Snapshot snapshot) {
    JobView job = snapshot.job();
    try {
      if (job.isSuspended() && !job.isHalfSubmitted() && job.queue().isPresent()) {
        return Optional.of(
            addOns
                .workloadOf(job.uid())
                .flatMap(Holds::ofWorkload)
                .orElse(
                    new Reason(
                        "Queued", "the queue " + job.queue().get() + " has not admitted it yet")));
      }
      return snapshot.pods().stream().anyMatch(pod -> pod.node().isEmpty())
          ? job.gang().flatMap(flavor -> ofGroup(job, flavor))
          : Optional.empty();
    } catch (PlatformException e) {
      // This only adds detail, so a user who may not read it still gets a status.
      return Optional.empty();
    }
  }

  private static Optional<Reason> ofWorkload(JsonObject workload) {
    return WORKLOAD_WAITS.stream()
        .flatMap(wait -> condition(workload, wait.get(0), wait.get(1)).stream())
        .map(why -> new Reason("Queued", why.toString()))
        .findFirst();
  }

  private Optional<Reason> ofGroup(JobView job, Gang.Flavor flavor) {
    return addOns
        .list(flavor.group(), flavor.version(), AddOns.POD_GROUPS, "metadata.name=" + job.id(), "")
        .stream()
        .flatMap(List::stream)
        .map(
            group ->
                condition(group, "Unschedulable", "True")
                    .map(Reason::toString)
                    .or(
                        () ->
                            text(group.get("status"), "phase")
                                .map(phase -> "its PodGroup is " + phase))
                    .orElse(flavor + " has not looked at its PodGroup; is that scheduler running?"))
        .map(why -> new Reason("WaitingForGang", why))
        .findFirst();
  }

  private static Optional<Reason> condition(JsonObject object, String type, String status) {
    Stream<JsonElement> conditions =
        object.get("status") instanceof JsonObject state
                && state.get("conditions") instanceof JsonArray list
            ? list.asList().stream()
            : Stream.empty();
    return conditions
        .filter(
            condition ->
                text(condition, "type").equals(Optional.of(type))
                    && text(condition, "status").equals(Optional.of(status)))
        .map(
            condition ->
                new Reason(
                    text(condition, "reason").orElse(type), text(condition, "message").orElse("")))
        .findFirst();
  }

  private static Optional<String> text(@Nullable JsonElement parent, String field) {
    return parent instanceof JsonObject object
        ? Optional.ofNullable(object.get(field))
            .filter(JsonElement::isJsonPrimitive)
            .map(JsonElement::getAsString)
        : Optional.empty();
  }
}
