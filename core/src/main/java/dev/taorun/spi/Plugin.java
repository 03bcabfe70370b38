package dev.taorun.spi;

import dev.taorun.model.Check;
import java.util.List;

/**
 * The base of every interface that {@link java.util.ServiceLoader} loads. A plugin's constructor
 * must be cheap and do no I/O, because every installed plugin is created on each run.
 */
public interface Plugin {
  /** The stable name that job files use. */
  String id();

  /** The keys that this plugin reads from its block under {@code options}. Others are refused. */
  default List<Option<?>> options() {
    return List.of();
  }

  /** Runs this plugin's checks for {@code doctor}. It may do I/O, but must change nothing. */
  default List<Check> check(CheckRequest request) {
    return List.of();
  }
}
