package dev.taorun.storage.hub;

import dev.taorun.model.Location;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.util.Optional;
import java.util.Set;

/**
 * The backend for {@code hf_model://org/repo[@revision][:format][/path]}, and for {@code
 * hf_dataset://} URIs of the same form.
 */
public final class HuggingFaceBackend implements StorageBackend {
  static final String MODELS = "hf_model";

  /** For {@link java.util.ServiceLoader}. */
  public HuggingFaceBackend() {}

  @Override
  public String id() {
    return "huggingface";
  }

  @Override
  public Set<String> schemes() {
    return Set.of(MODELS, "hf_dataset");
  }

  @Override
  public boolean holdsModel(Location location) {
    return location.scheme().equals(MODELS) && location.path().matches("[^/]*/?");
  }

  @Override
  public Optional<RemoteUse> remoteUse() {
    return Optional.of(new RemoteUse(Set.of("HF_ENDPOINT"), Set.of("HF_TOKEN")));
  }

  @Override
  public Store open(StorageContext context) {
    return new HuggingFaceStore(context);
  }
}
