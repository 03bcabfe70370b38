package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that runs as another user reads what its owner could read in the workdir. */
@Tag("slow")
class WorkdirIT extends WithBucket {
  /** The larger workdir travels through the store, and the smaller one with the Job. */
  @ParameterizedTest
  @ValueSource(ints = {0, 2_000_000})
  void theJobReadsWhatGitSees(int padding) {
    user.write("code/padding", "x".repeat(padding));
    user.bash(
            """
            umask 077; cd code; git init -q; mkdir data conf; echo data/ >.gitignore
            echo tracked >data/loader.py; git add -f data/loader.py; touch data/cache
            echo private >conf/key; echo dots >..data; echo odd >'-a "b" $c'
            ln -s "$PWD/conf" absolute; ln -s "$HOME" outside
            """)
        .ok();

    Run run =
        user.taorun(
                "run",
                job("workdir: code\nimage: " + cluster.image(TestCluster.Image.NONROOT)),
                "--",
                "cat data/* absolute/key ..data ./-a*; echo data/*")
            .ok();

    assertThat(run.commandLines())
        .containsExactly("tracked", "private", "dots", "odd", "data/loader.py");
    assertThat(run.err()).containsOnlyOnce("outside -> " + user.home());
  }
}
