package dev.taorun.launcher.torchrun;

import dev.taorun.spi.DistributedLauncher;
import dev.taorun.testkit.DistributedLauncherContract;

class TorchrunContractTest extends DistributedLauncherContract {
  @Override
  protected DistributedLauncher plugin() {
    return new TorchrunLauncher();
  }
}
