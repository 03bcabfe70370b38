package dev.taorun.spi;

/** What core gives {@link StorageBackend#open}. Core implements this. */
public interface StorageContext extends PluginContext {
  /**
   * If so, the store must log in by {@link #environment} alone: never by this machine's files or
   * identity.
   */
  default boolean isForRemoteCaller() {
    return false;
  }
}
