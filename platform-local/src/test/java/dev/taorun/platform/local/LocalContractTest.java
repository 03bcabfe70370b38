package dev.taorun.platform.local;

import dev.taorun.spi.Platform;
import dev.taorun.testkit.PlatformContract;
import java.util.Map;

class LocalContractTest extends PlatformContract {
  @Override
  protected Platform plugin() {
    return new LocalPlatform();
  }

  @Override
  protected Map<String, String> environment() {
    return Map.of("PATH", System.getenv("PATH"));
  }
}
