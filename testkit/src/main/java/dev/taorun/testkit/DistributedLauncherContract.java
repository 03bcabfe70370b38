package dev.taorun.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.LauncherFile;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests what core relies on in a {@link DistributedLauncher}. */
public abstract class DistributedLauncherContract extends PluginContract {
  private static final List<Integer> SIZES = List.of(1, 2, 512);

  protected DistributedLauncherContract() {}

  private record Shape(JobSpec job, Placement placement) implements Topology {}

  @Override
  protected abstract DistributedLauncher plugin();

  /** A job on this many nodes, whose hosts are {@code host-0}, {@code host-1} and so on. */
  protected final Topology topology(int nodes, int gpus) {
    List<String> hosts = IntStream.range(0, nodes).mapToObj(rank -> "host-" + rank).toList();
    return new Shape(
        JobSpec.builder().command("train").numNodes(nodes).gpuCount(gpus).build(),
        Placement.builder(hosts, "INDEX", "/files", "/scratch").build());
  }

  @Test
  public void aPlainJobIsValidAtAnySize() {
    SIZES.forEach(nodes -> assertThat(plugin().validate(topology(nodes, 8).job())).isEmpty());
  }

  @Test
  public void itsVariablesCanBeExportedAndEachHasOneValue() {
    for (int nodes : SIZES) {
      Rendezvous rendezvous = plugin().plan(topology(nodes, 0));

      assertThat(
              Stream.concat(
                  rendezvous.variables().keySet().stream(), rendezvous.rankVariables().stream()))
          .allMatch(name -> name.matches("[A-Za-z_][A-Za-z0-9_]*"))
          .doesNotHaveDuplicates();
    }
  }

  @Test
  public void itPlansTheSameTwice() {
    assertThat(plugin().plan(topology(2, 8)))
        .usingRecursiveComparison()
        .isEqualTo(plugin().plan(topology(2, 8)));
  }

  @Test
  public void oneNodeNeitherAwaitsNorNamesAHost() {
    Rendezvous rendezvous = plugin().plan(topology(1, 8));

    assertThat(rendezvous.awaitedHost()).isEmpty();
    assertThat(rendezvous.variables().values())
        .as("on Kubernetes, a sole rank has no name in DNS")
        .noneMatch(value -> value.contains("host-0"));
  }

  @Test
  public void itsFilesHaveAPathEachAndAreTheSameTwice() {
    for (int nodes : SIZES) {
      List<LauncherFile> files = plugin().files(topology(nodes, 8));
      assertThat(files.stream().map(LauncherFile::path)).doesNotHaveDuplicates();
      assertThat(plugin().files(topology(nodes, 8))).isEqualTo(files);
    }
  }

  @Test
  public void aWorkerCommandIsNotBlankAndIsTheSameTwice() {
    Optional<String> command = plugin().workerCommand(topology(2, 8));

    assertThat(command.stream()).noneMatch(String::isBlank);
    assertThat(plugin().workerCommand(topology(2, 8))).isEqualTo(command);
  }

  @Test
  public void itNeedsEveryNodeUnlessTheJobAllowsFewer() {
    JobSpec job = topology(4, 8).job();

    assertThat(plugin().leastNodes(job)).isEqualTo(4);
    assertThat(plugin().leastNodes(job.toBuilder().minNodes(2).build()))
        .as("min_nodes, or all nodes in order to refuse it")
        .isIn(2, 4);
  }

  @Test
  public void itAwaitsOnlyARanksHost() {
    assertThat(plugin().plan(topology(2, 8)).awaitedHost().stream()).isSubsetOf("host-0", "host-1");
  }
}
