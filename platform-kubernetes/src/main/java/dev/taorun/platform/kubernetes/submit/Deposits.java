package dev.taorun.platform.kubernetes.submit;

import static java.util.Objects.requireNonNull;

import dev.taorun.PlatformException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.platform.kubernetes.observe.JobSecrets;
import dev.taorun.spi.Deposit;
import io.kubernetes.client.openapi.models.V1Container;
import io.kubernetes.client.openapi.models.V1Job;
import io.kubernetes.client.openapi.models.V1JobSpec;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1PodSpec;
import io.kubernetes.client.openapi.models.V1PodTemplateSpec;
import io.kubernetes.client.openapi.models.V1Secret;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps a group's secrets in a Secret that a placeholder Job owns. A server may delete Jobs but not
 * Secrets, and the Secret goes with its owner. The Job lacks the labels by which jobs are listed,
 * and never has a pod.
 */
public record Deposits(KubeClient client) {
  private static final String PREFIX = "taorun-keys-";

  public void put(Deposit deposit) {
    remove(deposit.group());
    V1Job holder =
        client.call(
            () ->
                client
                    .batch()
                    .createNamespacedJob(client.namespace(), placeholderOf(deposit))
                    .buildCall(null),
            V1Job.class);
    V1OwnerReference owner =
        new V1OwnerReference()
            .apiVersion("batch/v1")
            .kind("Job")
            .name(holderOf(deposit.group()).value())
            .uid(requireNonNull(holder.getMetadata().getUid()));
    V1Secret secret =
        new V1Secret()
            .apiVersion("v1")
            .kind("Secret")
            .immutable(true)
            .metadata(new V1ObjectMeta().name(secretOf(holder)).addOwnerReferencesItem(owner))
            .stringData(deposit.secrets());
    try {
      client.create(
          () -> client.core().createNamespacedSecret(client.namespace(), secret).buildCall(null),
          V1Secret.class);
    } catch (PlatformException e) {
      remove(deposit.group());
      throw e;
    }
  }

  public Optional<Deposit> find(JobId group) {
    return client
        .job(holderOf(group))
        .flatMap(
            holder ->
                client
                    .secret(secretOf(holder))
                    .map(
                        secret -> {
                          Map<String, String> marks =
                              KubeJson.map(holder.getMetadata().getAnnotations());
                          return new Deposit(
                              group,
                              requireNonNull(marks.get(Marks.OWNER_ANNOTATION)),
                              Location.parse(requireNonNull(marks.get(Marks.RESULTS_ANNOTATION))),
                              JobSecrets.variables(secret));
                        }));
  }

  public void remove(JobId group) {
    new JobCanceler(client).discard(holderOf(group));
  }

  private static JobId holderOf(JobId group) {
    return new JobId(PREFIX + group);
  }

  /** An earlier holder's Secret may not have been collected yet, so each has a name of its own. */
  private static String secretOf(V1Job holder) {
    return PREFIX + holder.getMetadata().getUid();
  }

  /** Kueue may unsuspend the Job, so its parallelism is 0 too. */
  private static V1Job placeholderOf(Deposit deposit) {
    V1PodSpec pod =
        new V1PodSpec()
            .restartPolicy("Never")
            .addContainersItem(new V1Container().name("unused").image("unused"));
    return new V1Job()
        .apiVersion("batch/v1")
        .kind("Job")
        .metadata(
            new V1ObjectMeta()
                .name(holderOf(deposit.group()).value())
                .putLabelsItem(JobStatus.GROUP_LABEL, deposit.group().value())
                .putAnnotationsItem(Marks.OWNER_ANNOTATION, deposit.owner())
                .putAnnotationsItem(Marks.RESULTS_ANNOTATION, deposit.folder().toString()))
        .spec(
            new V1JobSpec()
                .suspend(true)
                .parallelism(0)
                .template(new V1PodTemplateSpec().spec(pod)));
  }
}
