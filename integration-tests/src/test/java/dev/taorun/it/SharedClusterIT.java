package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedClusterIT extends WithBucket {
  private static final Path CRDS = Path.of("../../shared/data/crds");

  private String jobWith(String options, String keys) {
    return job("options: {kubernetes: {" + options + "}}\n" + keys);
  }

  /** Installs the CRDs alone. No controller runs for them. */
  private void install(String... files) {
    assumeTrue(Files.isDirectory(CRDS), "no CRDs at " + CRDS);
    for (String file : files) {
      kubectl(CRDS.resolve(file), "apply", "--server-side", "-f", "-").ok();
      Patiently.until(
          () ->
              kubectl(CRDS.resolve(file), "wait", "--for", "condition=Established", "-f", "-")
                  .ok());
    }
  }

  @Test
  void aJobWithDataRunsUnderAQuotaAndRestrictedPodSecurity() {
    kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted").ok();
    quota("{limits.cpu: 8, limits.memory: 4Gi}");
    kubectl("create", "configmap", "labels", "--from-literal", "names=cat").ok();
    String options =
        "run_as_user: 1000, volumes: [{config_map: labels, mount_path: /mnt/labels}], annotations: {a: b}, tolerations: [{key: spot}]";
    String keys =
        "cpu: 100m\nmemory: 64Mi\ninputs: {/data/a.txt: '"
            + put(uri("a.txt"), "dog")
            + "'}\noutputs: [/results/]";

    String id =
        user.submit(
            jobWith(options, keys),
            "--",
            "echo $(id -u) $(cat /mnt/labels/names /data/a.txt) >/results/seen");

    user.taorun("wait", id).ok();
    assertThat(get(result(id, "results/seen"))).isEqualTo("1000 catdog\n");
    assertThat(
            user.taorun(
                    "submit",
                    jobWith("volumes: [{pvc: absent, mount_path: /mnt}]", "command: 'true'"))
                .exits(3)
                .err())
        .contains("no PersistentVolumeClaim absent");
  }

  /** CRI-O refuses a name without one. */
  @Test
  void theRunnersStockImageIsNamedWithItsRegistry() {
    String file = job("keep_logs: true\ncommand: 'true'");

    assertThat(user.without("TAORUN_RUNNER_IMAGE").taorun("submit", file, "--dry-run").ok().out())
        .contains("docker.io/library/eclipse-temurin:");
  }

  @Test
  void aPrivateImageIsPulledWithAMadeSecretOrANamedOneAndNeverUnasked() {
    assumeScriptCluster();
    User owner = user.with("NGC_KEY", "test-ngc-key");
    // The policy is Always, because a node that has the image would run it without a login.
    String pull = "pod_patch: {spec: {containers: [{name: main, imagePullPolicy: Always}]}}";
    String keys = "image: private.test/base:1\ncommand: 'true'\n";
    kubectl(
            "create",
            "secret",
            "docker-registry",
            "named",
            "--docker-server=private.test",
            "--docker-username=$oauthtoken",
            "--docker-password=test-ngc-key")
        .ok();

    String unasked = owner.submit(jobWith(pull, keys));
    owner.awaitMessage(unasked, "image_pull_secret");
    assertThat(objects()).noneMatch(name -> name.endsWith("-pull"));

    owner.taorun("run", jobWith(pull + ", ngc_pull_secret: private.test", keys)).ok();
    owner.taorun("run", jobWith(pull, keys + "image_pull_secret: named")).ok();
    assertThat(user.taorun("submit", jobWith("ngc_pull_secret: private.test", keys)).exits(3).err())
        .contains("NGC_KEY");
  }

  @Test
  void aQueuedJobWaitsForItsQueueAndIsPendingAgainWhenPreempted() {
    String file =
        jobWith(
            "queue: vision",
            "outputs: [/results/]\ncommand: '[ -e /results/saved ] && exit; echo >/results/saved; echo training; sleep 600'");
    install("kueue-localqueues.yaml", "kueue-workloads.yaml");
    assertThat(user.taorun("submit", file).exits(3).err()).contains("no LocalQueue vision");
    create(
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: vision}, spec: {clusterQueue: all}}");

    String id = user.submit(file);
    user.awaitMessage(id, "the queue vision has not admitted it");
    kubectl("patch", "job", id, "-p", "{\"spec\":{\"suspend\":false}}").ok();
    user.awaitLog(id, "training");

    String uid = kubectl("get", "job", id, "-o", "jsonpath={.metadata.uid}").ok().out();
    create(
        "{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: w, labels: {kueue.x-k8s.io/job-uid: "
            + uid
            + "}}, spec: {podSets: [{name: main, count: 1, template: {}}]}}");
    String evicted =
        "{\"status\":{\"conditions\":[{\"type\":\"Evicted\",\"status\":\"True\",\"reason\":\"Preempted\",\"message\":\"for a larger job\",\"lastTransitionTime\":\"2026-01-01T00:00:00Z\"}]}}";
    kubectl(
            "patch",
            "workloads.kueue.x-k8s.io",
            "w",
            "--subresource",
            "status",
            "--type",
            "merge",
            "-p",
            evicted)
        .ok();
    kubectl("patch", "job", id, "-p", "{\"spec\":{\"suspend\":true}}").ok();

    user.awaitMessage(id, "Preempted: for a larger job");
    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    assertThat(user.state(id)).isEqualTo("Pending");

    kubectl("patch", "job", id, "-p", "{\"spec\":{\"suspend\":false}}").ok();
    assertThat(user.taorun("wait", id, "-o", "json").ok().json().path("attempt").asInt())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{scheduler: volcano, queue: default} | volcano | scheduling.volcano.sh | ''",
        "coscheduling | coscheduling | scheduling.x-k8s.io | 8"
      })
  void aGangGetsAPodGroupThatItsJobOwns(
      String gang, String scheduler, String group, String reserved) {
    String file = jobWith("gang: " + gang, "num_nodes: 2\ngpu_count: 4\ncommand: 'true'");
    if (kubectl("get", "crd", "podgroups." + group).exitCode() != 0) {
      assertThat(user.taorun("submit", file).exits(3).err()).contains("no CRD podgroups." + group);
    }
    install(scheduler + "-podgroups.yaml");

    String id = user.submit(file);

    user.awaitMessage(id, "WaitingForGang", "is that scheduler running?");
    JsonNode podGroup = kubectl("get", "podgroups." + group, id, "-o", "json").ok().json();
    assertThat(podGroup.at("/spec/minMember").asInt()).isEqualTo(2);
    assertThat(podGroup.at("/spec/minResources/nvidia.com~1gpu").asText()).isEqualTo(reserved);
    assertThat(podGroup.at("/metadata/ownerReferences/0/name").asText()).isEqualTo(id);
  }
}
