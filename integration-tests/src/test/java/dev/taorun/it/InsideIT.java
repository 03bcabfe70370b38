package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.User;
import java.io.IOException;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entering a running rank with {@code exec} and {@code forward}, on both platforms. */
class InsideIT extends OnCluster {
  /** Plays the user at a terminal: it types, resizes the window, and reports what it saw. */
  private static final String AT_A_TERMINAL =
      """
      import fcntl, os, pty, struct, sys, termios, time
      def resize(rows, columns): fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
      def expect(text):
          seen = b""
          while text not in seen:
              seen += os.read(master, 4096)
      def ask(keys, answer):
          os.write(master, keys)
          expect(answer)
      pid, master = pty.fork()
      if pid == 0:
          time.sleep(0.3)
          os.execvp("taorun", ["taorun", "exec", sys.argv[1]])
      resize(30, 100)
      before = termios.tcgetattr(master)
      ask(b"until [ \\"$(stty size)\\" = '30 100' ]; do sleep 0.1; done; echo $TERM-$TAORUN_NODES\\n", b"vt100-1")
      resize(40, 132)
      ask(b"until [ \\"$(stty size)\\" = '40 132' ]; do sleep 0.1; done; echo re''sized\\n", b"resized")
      ask(b"bash -c 'echo sleep$0; exec sleep 600' ing\\n", b"sleeping")
      ask(b"\\x03", b"^C")
      time.sleep(0.5)
      ask(b"echo code$?\\n", b"code130")
      os.write(master, b"exit 7\\n")
      print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), termios.tcgetattr(master) == before)
      """;

  private String running(String platform, String keys, String command) {
    String id =
        user.submit(job("platform: " + platform + "\n" + keys), "--", "echo ready; " + command);
    user.awaitLog(id, "ready");
    return id;
  }

  @ParameterizedTest
  @ValueSource(strings = {"kubernetes", "local"})
  void aPipedCommandHasTheJobsVariablesAndFolderAndGivesItsExitCode(String platform) {
    user.write("code/mark", "in the workdir\n");
    String id =
        running(
            platform,
            "num_nodes: 2\nworkdir: code\nenv_vars: {GREETING: \"two\\nlines\"}",
            "sleep 600");
    user.awaitLog(id, "[rank 1] ready");
    try {
      Run run =
          user.bash(
                  "taorun exec "
                      + id.substring(0, id.length() - 3)
                      + " --rank 1 -- 'echo \"$GREETING $NODE_RANK\"; cat mark; echo oops >&2; exit 9' </dev/null")
              .exits(9);
      assertThat(run.lines()).containsExactly("two", "lines 1", "in the workdir");
      assertThat(run.err()).isEqualTo("oops\n");

      user.bash(
              "head -c 20000000 /dev/urandom >blob; taorun exec "
                  + id
                  + " -- cat - <blob | cmp - blob")
          .ok();
      assertThat(
              user.bash("taorun exec " + id + " -- printf %s '$HOME; `id` +&%20' </dev/null")
                  .ok()
                  .out())
          .isEqualTo("$HOME; `id` +&%20");
      assertThat(user.taorun("exec", id, "--rank", "2").exits(2).err()).contains("from 0 to 1");
    } finally {
      user.taorun("cancel", id).ok();
    }
    user.taorun("wait", id).exits(1);
    assertThat(user.taorun("exec", id).exits(2).err())
        .contains("Rank 0 is not running", "Canceled");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kubernetes", "local"})
  void aTerminalIsResizedPassesCtrlCAndIsLeftAsItWas(String platform) {
    String id = running(platform, "", "sleep 600");
    try {
      assertThat(
              user.with("TERM", "vt100")
                  .bash(
                      "timeout 120 python3 " + user.write("terminal.py", AT_A_TERMINAL) + " " + id)
                  .ok()
                  .out())
          .isEqualTo("7 True\n");
    } finally {
      user.taorun("cancel", id).ok();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kubernetes", "local"})
  void aForwardedPortServesParallelConnectionsUntilTheRankStops(String platform)
      throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    String id =
        running(
            platform,
            "image: " + cluster.image(TestCluster.Image.TORCH),
            "cd $(mktemp -d); head -c 8000000 /dev/zero >big; until [ -e go ] || [ -e $HOME/go-$TAO_JOB_ID ]; do sleep 0.1; done; exec python3 -m http.server -b 127.0.0.1 "
                + port);
    try (Child forward = user.start("forward", id, "0:" + port)) {
      Patiently.until(() -> assertThat(forward.out()).startsWith("http://127.0.0.1:"));
      String url = forward.out().strip();
      assertThat(user.bash("curl -s " + url).exitCode()).isNotZero();
      Patiently.until(() -> assertThat(forward.err()).contains("A connection to rank 0 failed"));

      user.bash("taorun exec " + id + " -- 'touch $HOME/go-$TAO_JOB_ID' </dev/null").ok();
      Patiently.until(() -> user.bash("curl -sf " + url).ok());
      assertThat(
              user.bash("for i in 1 2 3 4 5 6 7 8; do curl -s " + url + "/big | wc -c & done; wait")
                  .ok()
                  .lines())
          .hasSize(8)
          .containsOnly("8000000");
      assertThat(
              user.taorun("forward", id, url.replaceFirst(".*:", "") + ":" + port).exits(2).err())
          .contains("cannot listen", "another local port");

      user.taorun("cancel", id).ok();
      assertThat(forward.finish().ok().err()).contains("rank 0 has stopped");
    } finally {
      user.taorun("cancel", id).ok();
    }
  }

  @Test
  void aMissingRightIsNamed() {
    String id = running("kubernetes", "", "sleep 600");
    User viewer = withKubeconfig(realCluster(), "token: " + tokenWithRole("view"));

    assertThat(viewer.taorun("exec", id, "--", "true").exits(3).err())
        .contains("'get' and 'create' on pods/exec");
    assertThat(viewer.taorun("forward", id, "0:6006").exits(3).err())
        .contains("'get' and 'create' on pods/portforward");
    assertThat(viewer.taorun("gpus").exits(3).err()).contains("'list' on nodes");

    kubectl("create", "clusterrole", namespace, "--verb=list", "--resource=nodes").ok();
    kubectl(
            "create",
            "clusterrolebinding",
            namespace,
            "--clusterrole",
            namespace,
            "--serviceaccount",
            namespace + ":view")
        .ok();
    Patiently.until(() -> viewer.taorun("gpus").ok());
    Run counted = viewer.taorun("gpus", "-o", "json").ok();
    assertThat(counted.json().at("/0/total").asInt()).isPositive();
    assertThat(counted.json().at("/0/free").isNull()).isTrue();
    assertThat(counted.err()).contains("'list' on pods in all namespaces");
    kubectl("delete", "clusterrole,clusterrolebinding", namespace).ok();
  }

  @Test
  void heldGpusAreNotFree() {
    running("kubernetes", "gpu_count: 1", "sleep 600");

    JsonNode pool = user.taorun("gpus", "-o", "json").ok().json().get(0);

    assertThat(pool.path("free").isInt()).isTrue();
    assertThat(pool.path("free").asInt()).isLessThan(pool.path("total").asInt());
    assertThat(pool.path("nodes").asInt()).isPositive();
  }
}
