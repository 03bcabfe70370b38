package example.plugin;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.JobPolicy;
import dev.taorun.testkit.JobPolicyContract;
import org.junit.jupiter.api.Test;

class TeamPolicyTest extends JobPolicyContract {
  @Override
  protected JobPolicy plugin() {
    return new TeamPolicy();
  }

  @Override
  protected JobSpec acceptedJob() {
    return JobSpec.builder().image("any").command("train").gpuCount(8).build();
  }

  @Test
  void aLargeJobMustNameItsTeam() {
    assertThatThrownBy(
            () -> plugin().apply(acceptedJob().toBuilder().numNodes(2).build(), Caller.local()))
        .hasMessageContaining("labels.team");
  }
}
