package dev.taorun.spi;

/** What core gives {@link StorageBackend#open}. Core implements this. */
public interface StorageContext extends PluginContext {
  /**
   * Whether the store is opened for a remote caller. If so, it must log in with {@link
   * #environment} alone, and never with this machine's files or identity.
   */
  default boolean isForRemoteCaller() {
    return false;
  }
}
