package dev.taorun.internal.plugin;

import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Rendezvous;
import dev.taorun.spi.Topology;

/** The launcher {@code none}: ranks get no variables and wait for nobody. */
public final class NoLauncher implements DistributedLauncher {
  @Override
  public String id() {
    return "none";
  }

  @Override
  public Rendezvous plan(Topology topology) {
    return Rendezvous.builder().build();
  }
}
