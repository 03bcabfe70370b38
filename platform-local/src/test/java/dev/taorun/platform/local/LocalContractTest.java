package dev.taorun.platform.local;

import dev.taorun.spi.Platform;
import dev.taorun.testkit.PlatformContract;
import java.util.Map;
import java.util.Optional;

class LocalContractTest extends PlatformContract {
  @Override
  protected Platform plugin() {
    return new LocalPlatform();
  }

  @Override
  protected Map<String, String> environment() {
    return Map.of("PATH", System.getenv("PATH"));
  }

  @Override
  protected Optional<String> resultsRoot() {
    return Optional.of("file://" + home.resolve("results"));
  }
}
