package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster.Image;
import dev.taorun.it.harness.WithBucket;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real MPI programs, in images that have no ssh. */
@Tag("slow")
@Execution(value = ExecutionMode.SAME_THREAD, reason = "MPI's processes spin while they wait")
class MpiIT extends WithBucket {
  private static final Path CODE =
      Product.PROJECT.resolve("integration-tests/src/test/resources/training");

  private String on(Image image, String command, String keys) {
    return job(
        "image: %s\nnum_nodes: 2\nlauncher: mpi\nworkdir: %s\ncommand: %s\n%s"
            .formatted(
                cluster.image(image),
                CODE,
                command,
                keys.contains("options:") ? keys : "options: {mpi: {slots: 2}}\n" + keys));
  }

  private static String[] sumsOf(int attempt) {
    return IntStream.range(0, 4)
        .mapToObj(
            rank ->
                "[rank 0] attempt %d: process %d of 4 on node %d has 10"
                    .formatted(attempt, rank, rank / 2))
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource({
    "OPENMPI4, false",
    "OPENMPI5, false",
    "MPICH, false",
    "OPENMPI4, true",
    "OPENMPI5, true",
    "MPICH, true"
  })
  void aBareMpirunSpansTwoNodesOfTwoSlots(Image image, boolean asUser) {
    String options =
        "options: {mpi: {slots: 2}, kubernetes: {%s}}".formatted(asUser ? "run_as_user: 4321" : "");

    Run run =
        user.taorun("run", on(image, "'! type -P sshd && mpirun python mpi_sum.py'", options)).ok();

    assertThat(run.out()).contains(sumsOf(1));
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI4", "OPENMPI5", "MPICH"})
  void afterAWorkersEvictionAllSaveAndStartAgain(Image image) {
    String id =
        user.submit(
            on(
                image,
                "mpirun python mpi_sum.py --stay",
                "retries: 1\noutputs: [/results/]\nenv_vars: {SAVERS: 0 1 2 3}"));
    user.awaitLog(id, sumsOf(1));

    evict(id, 1);

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().out()).contains(sumsOf(2));
    assertThat(user.status(id).at("/lost_attempts/0/message").asText()).startsWith("rank 1 ");
    assertThat(get(result(id, "results/rank-0.pth"))).isEqualTo("xxxxx");
    assertThat(get(result(id, "rank-1/results/rank-3.pth"))).isEqualTo("xxxxx");
  }

  /** A process that dies at once would make mpirun kill the one that saves, on either node. */
  @ParameterizedTest
  @CsvSource({
    "OPENMPI4, 0, results",
    "OPENMPI5, 0, results",
    "OPENMPI4, 3, rank-1/results",
    "OPENMPI5, 3, rank-1/results",
    "MPICH, 3, rank-1/results"
  })
  void onACancelAFiveSecondCheckpointFinishes(Image image, int saver, String folder) {
    String id =
        user.submit(
            on(
                image,
                "mpirun python mpi_sum.py --stay; touch /results/next-step",
                "outputs: [/results/]\nenv_vars: {SAVERS: '%d'}".formatted(saver)));
    user.awaitLog(id, sumsOf(1));

    user.taorun("cancel", id).ok();

    Patiently.until(() -> assertThat(objects()).noneMatch(name -> name.startsWith("pod/")));
    assertThat(get(result(id, folder + "/rank-" + saver + ".pth"))).isEqualTo("xxxxx");
    assertThat(sizes(result(id, "results/next-step"))).isEmpty();
  }

  @Test
  void aTimeoutLetsAllSaveAndLeaveMpi() {
    String id =
        user.submit(
            on(
                Image.OPENMPI5,
                "mpirun python mpi_sum.py --stay",
                "timeout: 25s\noutputs: [/results/]\nenv_vars: {SAVERS: 0 1 2 3}"));

    user.taorun("wait", id).exits(1);

    assertThat(user.status(id).path("message").asText())
        .contains("exited with code 124", "Timeout");
    Patiently.until(
        () ->
            assertThat(user.taorun("logs", id).ok().out())
                .contains("process 0 saved", "process 3 saved")
                .doesNotContain("killing the command"));
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENMPI4", "OPENMPI5", "MPICH"})
  void aProcessThatIsKilledFailsTheJobOnceAndIsExplained(Image image) {
    String crash =
        "import os, time; from mpi4py import MPI; MPI.COMM_WORLD.barrier(); MPI.COMM_WORLD.rank == 3 and os.kill(os.getpid(), 9); time.sleep(600)";
    String id = user.submit(on(image, "[mpirun, python, -c, '" + crash + "']", "retries: 1"));

    user.taorun("wait", id).exits(1);

    assertThat(user.status(id).path("attempt").asInt()).isEqualTo(1);
    assertThat(user.explain(id).toString()).as(user.taorun("logs", id).out()).contains("SIGKILL");
  }

  @Test
  void aStallShowsTheStacksOfEachNodeInItsOwnLog() {
    String id =
        user.submit(on(Image.OPENMPI5, "mpirun python mpi_sum.py --stay", "stall_timeout: 20s"));

    user.taorun("wait", id).exits(1);

    Patiently.until(
        () ->
            assertThat(user.taorun("logs", id, "--rank", "1").ok().out())
                .contains("mpi_sum.py\", line"));
    assertThat(user.explain(id).toString()).contains("mpi_sum.py");
  }

  @Test
  void mpichPassesOnWhatTheScriptExported() {
    Run run =
        user.taorun(
                "run",
                on(
                    Image.MPICH,
                    "export LATE=\"it's late\"; mpirun bash -c 'echo \"$LATE on $TAORUN_RANK\"'",
                    ""))
            .ok();

    assertThat(run.out()).contains("it's late on 0", "it's late on 1");
  }

  @Test
  void horovodReducesOverTwoNodes() {
    String code =
        "import torch, horovod.torch as hvd; hvd.init(); print(\"total\", int(hvd.allreduce(torch.ones(1), op=hvd.Sum)), \"on\", hvd.cross_size(), \"nodes\")";
    String command =
        "horovodrun --start-timeout 200 -np 2 --hostfile $TAORUN_HOSTFILE python -c '%s'"
            .formatted(code);

    assertThat(user.taorun("run", on(Image.HOROVOD, command, "options: {}")).ok().out())
        .contains("total 2 on 2 nodes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pdsh", "openmpi"})
  void deepspeedsLauncherReducesOverTwoNodes(String launcher) {
    user.write(
        "code/reduce.py",
        """
        import os, deepspeed, torch
        deepspeed.init_distributed("gloo")
        total = torch.ones(1)
        torch.distributed.all_reduce(total)
        # One string, since the pieces of two unbuffered prints would mix.
        print(f"total {int(total)} on node {os.environ['TAORUN_RANK']}")
        """);
    String job =
        job(
            """
        image: %s
        num_nodes: 2
        launcher: mpi
        workdir: code
        env_vars: {TORCHDYNAMO_DISABLE: "1"}
        command: deepspeed --launcher %s --hostfile $TAORUN_HOSTFILE --master_addr $MASTER_ADDR reduce.py
        """
                .formatted(cluster.image(Image.DEEPSPEED), launcher));

    assertThat(user.taorun("run", job).ok().out())
        .contains("total 2 on node 0", "total 2 on node 1");
  }
}
