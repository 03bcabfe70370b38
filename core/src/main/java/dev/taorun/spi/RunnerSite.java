package dev.taorun.spi;

/** Where a runner will open a store. Core implements this. */
public interface RunnerSite {
  /** Whether it is on another machine than the client, or in a container. */
  boolean remote();

  /** Whether it can log in by itself, and so should be sent no credentials that were not named. */
  boolean ownIdentity();
}
