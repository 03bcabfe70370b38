package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A manifest that was written for Kubeflow's operator runs without it. */
class ImportIT extends OnCluster {
  /** Each rank's data alone would lead to the weight 2 or 4. Only together do they learn 3. */
  private static final String PYTORCH_JOB =
      """
      apiVersion: kubeflow.org/v1
      kind: PyTorchJob
      metadata: {name: imported}
      spec:
        runPolicy: {activeDeadlineSeconds: 240}
        pytorchReplicaSpecs:
          Master:
            template: &pod
              spec:
                containers:
                - name: pytorch
                  image: IMAGE
                  workingDir: /var/tmp
                  env:
                  - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                  - {name: TITLE, value: "run of $(POD)"}
                  command: [python, -c]
                  args:
                  - |
                    import os, sys, torch, torch.distributed as dist
                    rank = int(os.environ["RANK"])
                    dist.init_process_group("gloo")
                    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1, bias=False))
                    optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
                    for _ in range(40):
                        optimizer.zero_grad()
                        (model(torch.ones(1)) - (2 + 2 * rank)).square().sum().backward()
                        optimizer.step()
                    print(f"{rank} of {dist.get_world_size()} learned {model.module.weight.item():.2f}",
                          "in", os.getcwd(), *sys.argv[1:])
                    dist.destroy_process_group()
                  - --rank=$(RANK)
                  - it's $HOME
                  - $(TITLE)
          Worker:
            template: *pod
      """;

  @Tag("slow")
  @Test
  void aPyTorchJobThatRunsPlainPythonTrains() {
    String manifest =
        user.write(
            "manifest.yaml", PYTORCH_JOB.replace("IMAGE", cluster.image(TestCluster.Image.TORCH)));

    Run imported = user.taorun("import", manifest).ok();
    Run trained = user.taorun("run", user.write("job.yaml", imported.out())).ok();

    assertThat(imported.err()).contains("Master.restartPolicy", "activeDeadlineSeconds");
    assertThat(trained.out())
        .contains(
            "0 of 2 learned 3.00 in /var/tmp --rank=0 it's $HOME run of imported-",
            "1 of 2 learned 3.00 in /var/tmp --rank=1 it's $HOME run of imported-");
  }
}
