package dev.taorun.kubeflow;

import static dev.taorun.kubeflow.Manifests.assertRefused;
import static dev.taorun.kubeflow.Manifests.at;
import static dev.taorun.kubeflow.Manifests.imported;
import static dev.taorun.kubeflow.Manifests.job;
import static dev.taorun.kubeflow.Manifests.kubeflow;
import static dev.taorun.kubeflow.Manifests.notesOf;
import static dev.taorun.kubeflow.Manifests.role;
import static dev.taorun.kubeflow.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Json;
import dev.taorun.model.Value;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindsTest {
  private static final String TRAIN = "command: [train]";
  private static final String GPUS = "resources: {limits: {nvidia.com/gpu: 4}}";

  @Test
  void aPyTorchProgramKeepsItsRankAndWorldSize() {
    String container = "command: [train, $(RANK)], " + GPUS;
    String manifest =
        kubeflow(
            "PyTorchJob",
            "nprocPerNode: '4'",
            role("Master", 1, container),
            role("worker", 2, container));

    assertThat(Json.parseYaml(imported(manifest).file().toYaml()))
        .isEqualTo(
            yaml(
                """
            name: j
            image: i
            command: |-
              export RANK=$NODE_RANK
              export WORLD_SIZE=$((NNODES * 4))
              exec train "$RANK"
            num_nodes: 3
            gpu_count: 4
            env_vars: {MASTER_PORT: '23456', NPROC_PER_NODE: '4'}
            """));
    assertThat(notesOf(manifest)).isEmpty();
  }

  @Test
  void theMastersPortIsKept() {
    String port = ", ports: [{name: pytorchjob-port, containerPort: 4000}]";
    String manifest =
        kubeflow("PyTorchJob", "", role("Master", 1, TRAIN + port), role("Worker", 1, TRAIN));

    assertThat(at("env_vars.MASTER_PORT", manifest)).isEqualTo(Value.of("4000"));
    assertThat(notesOf(manifest)).isEmpty();
  }

  @Test
  void aDefaultRestartPolicyIsNamedToo() {
    String manifest =
        kubeflow("PyTorchJob", "", role("Master", 1, TRAIN).replace("restartPolicy: Never,", ""));

    assertThat(notesOf(manifest)).containsExactly("spec.pytorchReplicaSpecs.Master.restartPolicy");
  }

  @Test
  void replicasMustAgree() {
    assertRefused(
        kubeflow(
            "PyTorchJob", "", role("Master", 1, TRAIN), role("Worker", 1, TRAIN + ", " + GPUS)),
        "Master.template.spec.containers[0].resources: differs");
  }

  @Test
  void anElasticJobGetsMinNodesUnlessItIsQueued() {
    String manifest =
        kubeflow(
            "PyTorchJob",
            "elasticPolicy: {minReplicas: 2, maxReplicas: 8}",
            role("Worker", 4, TRAIN));
    String queued = manifest.replace("{name: j}", "{labels: {kueue.x-k8s.io/queue-name: q}}");

    assertThat(at("min_nodes", manifest)).isEqualTo(Value.of(2));
    assertThat(at("num_nodes", manifest)).isEqualTo(Value.of(4));
    assertThat(at("min_nodes", queued).isNull()).isTrue();
    assertThat(notesOf(queued))
        .containsExactlyInAnyOrder(
            "spec.elasticPolicy.minReplicas", "spec.elasticPolicy.maxReplicas");
  }

  @Test
  void onlyADistributedTfJobGetsTfConfig() {
    assertThat(
            at("launcher", kubeflow("TFJob", "", role("Worker", 2, TRAIN), role("PS", 0, TRAIN))))
        .isEqualTo(Value.of("tensorflow"));
    assertThat(at("launcher", kubeflow("TFJob", "", role("Chief", 1, TRAIN))))
        .isEqualTo(Value.of("none"));
  }

  @ParameterizedTest
  @CsvSource({
    "PS, parameter servers",
    "Evaluator, no evaluator",
    "Chief, only workers",
    "Boss, is not one of"
  })
  void aTfJobHasOnlyWorkers(String other, String reason) {
    assertRefused(kubeflow("TFJob", "", role("Worker", 2, TRAIN), role(other, 1, TRAIN)), reason);
  }

  @Test
  void anMpiJobHasTheLaunchersCommandAndTheWorkersPod() {
    String manifest =
        kubeflow(
            "MPIJob",
            "",
            role(
                "Launcher",
                1,
                "command: [mpirun, --hostfile, /etc/mpi/hostfile, app], env: [{name: A, value: a}], resources: {limits: {cpu: 1}}"),
            role(
                "Worker",
                2,
                "command: [/usr/sbin/sshd, -De], env: [{name: B, value: b}], " + GPUS));

    assertThat(Json.parseYaml(imported(manifest).file().toYaml()))
        .isEqualTo(
            yaml(
                """
            name: j
            image: i
            command: exec mpirun --hostfile "$TAORUN_HOSTFILE" app
            launcher: mpi
            num_nodes: 2
            gpu_count: 4
            env_vars: {A: a, B: b}
            options: {mpi: {slots: 1}}
            """));
    assertThat(notesOf(manifest))
        .map(field -> field.replaceAll("spec.mpiReplicaSpecs.|template.spec.containers.0..", ""))
        .containsExactlyInAnyOrder(
            "Launcher", "Launcher.command[2]", "Launcher.resources.limits.cpu", "Worker.command");
  }

  @Test
  void aLauncherThatIsAHostCountsAsANode() {
    String manifest =
        kubeflow("MPIJob", "", role("Launcher", 1, TRAIN + ", " + GPUS), role("Worker", 2, GPUS));

    assertThat(at("num_nodes", manifest.replace("v2beta1", "v1"))).isEqualTo(Value.of(3));
    assertThat(
            at(
                "num_nodes",
                manifest.replace("spec: {mpi", "spec: {runLauncherAsWorker: true, mpi")))
        .isEqualTo(Value.of(3));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      mpiImplementation: Intel  | command: [x]                                | ""    | only OpenMPI and MPICH
      ""                        | command: [x, /etc/mpi/discover_hosts.sh]    | ""    | does not provide
      ""                        | command: [x], securityContext: {runAsUser: 1} | ""  | securityContext: differs
      runLauncherAsWorker: true | command: [x] | resources: {limits: {cpu: 8}}        | resources: differs
      ""                        | command: [x] | command: [sh, -c, 'setup; sshd -D']  | does more than wait
      """)
  void refusesAnMpiJobThatWouldRunDifferently(
      String spec, String launcher, String worker, String reason) {
    assertRefused(
        kubeflow("MPIJob", spec, role("Launcher", 1, launcher), role("Worker", 2, worker)), reason);
  }

  @Test
  void anIndexedJobKeepsItsIndexAtAnySize() {
    String command = "command: [x, $(JOB_COMPLETION_INDEX)]";
    String three = job("completionMode: Indexed, completions: 3, parallelism: 3", "", command);

    assertThat(at("num_nodes", three)).isEqualTo(Value.of(3));
    assertThat(at("command", three)).isEqualTo(Value.of("exec x \"$JOB_COMPLETION_INDEX\""));
    assertThat(at("env_vars", three.replace('3', '1')))
        .isEqualTo(yaml("JOB_COMPLETION_INDEX: '0'"));
  }

  @Test
  void aJobsPodsMustAllRunAtOnce() {
    assertRefused(job("completions: 4, parallelism: 2", "", TRAIN), "is below 'completions'");
    assertRefused(job("parallelism: 2", "", TRAIN), "one pod's success");
  }
}
