package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.WithBucket;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The remote shell of {@code launcher: mpi}, with no MPI. */
class RemoteShellIT extends WithBucket {
  @Test
  void aRemoteCommandHasTheJobsVariablesSecretsAndFolderAndItsOwnStreams() {
    user = user.with("MY_TOKEN", "very-secret-value");
    user.write(
        "code/probe.sh",
        """
        worker=$(tail -n 1 "$TAORUN_HOSTFILE" | cut -d ' ' -f 1)
        ssh -o BatchMode=yes "$worker" -p 22 echo '"rank $TAORUN_RANK: $COLOR, ${#MY_TOKEN}, $(ls)"'
        seq 100000 | ssh "me@$worker" 'wc -l; echo grumble >/dev/stderr; exit 7' 2>/tmp/errors
        echo "code $?, $(</tmp/errors)"
        ssh "$MASTER_ADDR" 'echo "at home on $TAORUN_RANK"'
        ssh elsewhere.test true
        echo "stranger $?"
        """);

    Run run =
        user.taorun(
                "run",
                job(
                    "num_nodes: 2\nlauncher: mpi\nworkdir: code\nsecret_env: [MY_TOKEN]\nenv_vars: {COLOR: red}\ncommand: bash probe.sh"))
            .ok();

    assertThat(run.out())
        .contains(
            "[rank 0] rank 1: red, 17, probe.sh",
            "[rank 0] 100000",
            "code 7, grumble",
            "at home on 0",
            "stranger 255");
  }

  /**
   * The stranger is another job of this test. It knows the victim's addresses and ports, and not
   * its secret.
   */
  @Tag("slow")
  @Test
  void anotherPodCannotReachTheRelay() {
    String victim =
        user.submit(
            job(
                "num_nodes: 2\nlauncher: mpi\ncommand: echo \"at $(xargs <$TAORUN_ADDRESSES), door $(<$TAORUN_PIPES).\"; sleep 600"));
    user.awaitLog(victim, "door");
    Matcher found =
        Pattern.compile("at (\\S+) (\\S+), door (\\d+) (\\w+)\\.")
            .matcher(user.taorun("logs", victim).ok().out());
    assertThat(found.find()).isTrue();
    String script =
        """
        for target in %1$s/%3$s %2$s/%3$s %2$s/47100; do (: <>/dev/tcp/$target) 2>/dev/null || echo "closed $target"; done
        exec 3<>/dev/tcp/%1$s/47100
        printf '%%016d\\0\\0\\0\\1\\0\\4call%%032d' 0 0 >&3
        echo "got $(wc -c <&3) bytes"
        """
            .formatted(found.group(1), found.group(2), found.group(3));

    Run stranger = user.taorun("run", job(""), "--", script).ok();

    assertThat(stranger.out().lines().filter(line -> line.startsWith("closed"))).hasSize(3);
    assertThat(stranger.out()).as("the challenge, and no answer").contains("got 16 bytes");
    user.taorun("cancel", victim).ok();
  }
}
