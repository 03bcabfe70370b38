package dev.taorun.launcher.torchrun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TorchrunLauncherTest {
  private final TorchrunLauncher launcher = new TorchrunLauncher();

  private record TestTopology(JobSpec job, Placement placement) implements Topology {}

  private Rendezvous plan(JobSpec.Builder job) {
    return launcher.plan(
        new TestTopology(
            job.build(),
            Placement.builder(List.of("job-0.job", "job-1.job"), "INDEX", "/", "/").build()));
  }

  @Test
  void setsBothSetsOfVariables() {
    Rendezvous rendezvous = plan(JobSpec.builder().numNodes(2).gpuCount(8));

    assertThat(rendezvous.variables())
        .hasSize(11)
        .containsEntry("TORCH_ELASTIC_SHUTDOWN_TIMEOUT", "150")
        .containsAllEntriesOf(
            Map.of(
                "WORLD_SIZE",
                "2",
                "NUM_GPU_PER_NODE",
                "8",
                "NNODES",
                "2",
                "NPROC_PER_NODE",
                "8",
                "MASTER_ADDR",
                "job-0.job",
                "MASTER_PORT",
                "29500",
                "PET_NNODES",
                "2",
                "PET_NPROC_PER_NODE",
                "8",
                "PET_MASTER_ADDR",
                "job-0.job",
                "PET_MASTER_PORT",
                "29500"));
    assertThat(rendezvous.rankVariables()).containsExactly("NODE_RANK", "PET_NODE_RANK");
    assertThat(rendezvous.awaitedHost()).contains("job-0.job");
  }

  /** If {@code WORLD_SIZE} were missing, TAO could train on just one of the node's GPUs. */
  @Test
  void oneNodeGetsThemTooAndWaitsForNothing() {
    Rendezvous rendezvous = plan(JobSpec.builder().gpuCount(0));

    assertThat(rendezvous.variables())
        .contains(
            entry("WORLD_SIZE", "1"),
            entry("NUM_GPU_PER_NODE", "0"),
            entry("NPROC_PER_NODE", "1"),
            entry("MASTER_ADDR", "127.0.0.1"));
    assertThat(rendezvous.awaitedHost()).isEmpty();
  }

  @Test
  void anOverrideReachesTorchrunToo() {
    assertThat(
            plan(JobSpec.builder().envVar("MASTER_PORT", "12345").envVar("NPROC_PER_NODE", "4"))
                .variables())
        .contains(
            entry("PET_MASTER_PORT", "12345"),
            entry("PET_NPROC_PER_NODE", "4"),
            entry("NUM_GPU_PER_NODE", "1"));
  }

  @Test
  void refusesWhatWouldBreakTheRendezvous() {
    JobSpec job =
        JobSpec.builder()
            .envVar("WORLD_SIZE", "16")
            .envVar("MASTER_PORT", "80")
            .envVar("NPROC_PER_NODE", "0")
            .build();

    assertThat(launcher.validate(job))
        .extracting(Problem::field)
        .containsExactly("env_vars.WORLD_SIZE", "env_vars.MASTER_PORT", "env_vars.NPROC_PER_NODE");
  }
}
