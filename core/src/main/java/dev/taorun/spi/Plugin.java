package dev.taorun.spi;

import dev.taorun.model.Check;
import java.util.List;

/**
 * What the things that {@link java.util.ServiceLoader} finds have in common. Making one must be
 * cheap and do no I/O, because every installed one is made on each run.
 */
public interface Plugin {
  /** The stable name that job files use. */
  String id();

  /** The keys that this plugin reads from its block under {@code options}. Others are refused. */
  default List<Option<?>> options() {
    return List.of();
  }

  /** This plugin's lines in {@code doctor}. It may do I/O, and must change nothing. */
  default List<Check> check(CheckRequest request) {
    return List.of();
  }
}
