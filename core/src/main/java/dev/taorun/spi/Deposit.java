package dev.taorun.spi;

import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import java.util.Map;

/**
 * A remote caller's secrets, which a server has its platform hold for as long as it starts the
 * members of that caller's group.
 *
 * @param folder the group's folder under the results root
 * @since 0.2.0
 */
public record Deposit(JobId group, String owner, Location folder, Map<String, String> secrets) {
  public Deposit {
    secrets = Map.copyOf(secrets);
  }

  @Override
  public String toString() {
    return "Deposit[" + group + "]";
  }
}
