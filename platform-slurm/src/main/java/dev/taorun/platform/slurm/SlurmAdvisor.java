package dev.taorun.platform.slurm;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor;
import java.util.Optional;

/** Gives core the answers of {@link Reasons}. */
final class SlurmAdvisor implements Advisor {
  @Override
  public Optional<Advisor.Advice> onJobFailure(Reason failure) {
    return Reasons.adviceOnEnd(failure.code());
  }

  @Override
  public Optional<FailureAnalysis.ErrorClass> faultOfWait(Reason wait) {
    return switch (Reasons.moveAt(wait.code())) {
      case NOBODYS -> Optional.empty();
      case USERS -> Optional.of(FailureAnalysis.ErrorClass.ERR_PROGRAM);
      case SITES -> Optional.of(FailureAnalysis.ErrorClass.ERR_INFRA);
    };
  }

  @Override
  public boolean isHopeless(Reason wait) {
    return Reasons.moveAt(wait.code()) == Reasons.Move.USERS;
  }

  @Override
  public Optional<String> keyToAvoidNodes() {
    return Optional.of("options.slurm.sbatch: [--exclude=NODE]");
  }
}
