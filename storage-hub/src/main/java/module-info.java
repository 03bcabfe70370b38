import org.jspecify.annotations.NullMarked;

/** Read-only storage backends for Hugging Face and NGC. */
@NullMarked
module dev.taorun.storage.hub {
  requires dev.taorun.core;

  provides dev.taorun.spi.StorageBackend with
      dev.taorun.storage.hub.HuggingFaceBackend,
      dev.taorun.storage.hub.NgcBackend;
}
