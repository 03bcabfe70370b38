package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.util.Optional;

/**
 * An output's name and destination in the store.
 *
 * @param name the last part of the output's path, such as {@code results} for {@code
 *     /data/results/}
 * @param uri where rank 0's copy goes, if not to the job's folder
 */
public record StoredOutput(String name, Optional<Location> uri) {
  Value encode() {
    return Fields.create().put("name", name).putText("uri", uri).toValue();
  }

  static StoredOutput decode(Value value) {
    Fields fields = Fields.of(value);
    return new StoredOutput(fields.text("name"), fields.findText("uri").map(Location::parse));
  }
}
