package dev.taorun.spi;

/** What core gives {@link StorageBackend#open}. Core implements this. */
public interface StorageContext extends PluginContext {}
