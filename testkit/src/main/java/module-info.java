import org.jspecify.annotations.NullMarked;

/** A contract suite for each service interface, and in-memory fakes. */
@NullMarked
module dev.taorun.testkit {
  requires transitive dev.taorun.core;
  requires transitive org.junit.jupiter.api;
  requires org.assertj.core;

  exports dev.taorun.testkit;
}
