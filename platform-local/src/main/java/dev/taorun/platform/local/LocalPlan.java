package dev.taorun.platform.local;

import dev.taorun.PlatformException;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Programs;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The processes of one local job. */
record LocalPlan(Launch launch, JobFolder folder, Map<String, String> environment)
    implements Platform.Plan {
  @Override
  public List<Value> resources() {

    return List.of(
        Value.emptyMapping()
            .with("kind", Value.of("LocalJob"))
            .with("folder", Value.of(folder.path().toString()))
            .with("ranks", Value.of(launch.job().numNodes()))
            .with(
                "files",
                Value.ofTexts(launch.files().stream().map(Launch.ShippedFile::path).toList()))
            .with(
                "runner",
                launch
                    .runner()
                    .<Value>map(runner -> Value.ofTexts(runner.program().command()))
                    .orElse(Value.ofNull()))
            .with("env", Programs.maskedVariables(launch.main()))
            .with("command", Value.ofTexts(launch.main().command())));
  }

  @Override
  public void submit() {
    submitUnless(() -> false);
  }

  /**
   * A cancel can reach the job as soon as its folder exists. No rank runs its command in a folder
   * that is marked as canceled.
   */
  @Override
  public boolean submitUnless(BooleanSupplier canceled) {
    try {
      folder.create(launch);
      if (canceled.getAsBoolean()) {
        folder.cancel();
      }
      Supervisor.start(launch, folder, environment);
      folder.publish(launch);
      return !folder.isCanceled();
    } catch (IOException e) {
      throw PlatformException.refused(
          "Could not start the job on this machine: " + IoErrors.describe(e) + folder.discard(), e);
    }
  }

  @Override
  public String toString() {
    return "LocalPlan[" + launch.id() + "]";
  }
}
