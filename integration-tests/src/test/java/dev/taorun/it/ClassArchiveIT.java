package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The launcher script's class archive must speed commands up, and must never make one fail. */
class ClassArchiveIT extends OnCluster {
  private static final String VERSION = "taorun " + Product.VERSION + "\n";

  @Test
  void racingFirstUsesMakeOneThatHoldsWhatStatusLoadsAndDoesNoHarmWhenStaleOrDamaged() {
    User owner =
        user.with("XDG_CACHE_HOME", user.home().resolve("cache").toString())
            .with("INSTALLED", Product.INSTALLED.toString());
    Run first =
        owner
            .bash(
                "cp -a \"$INSTALLED\" own; for n in 1 2 3; do own/bin/taorun --version & done; wait")
            .ok();
    assertThat(first.out() + first.err()).isEqualTo(VERSION.repeat(3));
    String id = user.submit(job("command: sleep 600"));
    Patiently.until(
        () ->
            assertThat(owner.bash("ls cache/taorun/*").ok().lines())
                .containsExactly("classes.jsa", "log"));

    List<String> loaded =
        owner
            .bash(
                "TAORUN_JAVA_OPTS=-Xlog:class+load:file=loaded own/bin/taorun status "
                    + id
                    + " >&2; grep ' dev.taorun' loaded")
            .ok()
            .lines();
    assertThat(loaded)
        .filteredOn(line -> !line.contains("shared objects file"))
        .as("renew the list with cli/list-classes")
        .hasSizeLessThan(loaded.size() / 5);

    // The cache folder's name does not change when a library is replaced in place.
    for (String harm :
        List.of(
            "touch own/lib/picocli*",
            "truncate -s 5M cache/taorun/*/classes.jsa",
            "truncate -s 0 cache/taorun/*/classes.jsa")) {
      Run run =
          owner.bash("chmod u+w cache/taorun/*/*; " + harm + "; own/bin/taorun --version").ok();
      assertThat(run.out() + run.err()).as(harm).isEqualTo(VERSION);
    }
  }

  @Test
  void aCacheThatCannotBeWrittenIsPassedOver() {
    User cacheless = user.packaged().with("XDG_CACHE_HOME", "/dev/null");
    assertThat(cacheless.taorun("--version")).isEqualTo(new Run(0, VERSION, ""));
    cacheless.taorun("run", job("keep_logs: true\ncommand: 'true'")).ok();
  }
}
