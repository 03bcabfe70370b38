package dev.taorun.internal.launch;

import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.Variables;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Gives the planners access to the stores, since they do no I/O of their own. */
public interface StoreAccess {
  /** A job may wait in a queue for days, and object stores sign URLs for a week at most. */
  Duration URL_VALIDITY = Duration.ofDays(7);

  /** The installed stores, for the questions that can be answered without contacting them. */
  Stores stores();

  /** Tells which inputs are folders. It refuses the job, naming each input that cannot be read. */
  Predicate<Location> inspect(String keyPrefix, Map<String, String> urisByKey);

  /** The first checkpoint in a pretrained model's folder, which is what a spec must point to. */
  Optional<String> mainFileOf(Location folder);

  /** The settings and keys with which a runner can open the stores of its locations. */
  Variables runnerVariables(RunnerSite site);

  /** The authorities, beyond Java's own, that the client trusts for these locations. */
  List<X509Certificate> authorities(List<Location> locations);

  Optional<String> temporaryUrl(Location location);

  void requireWritable(Location folder);
}
