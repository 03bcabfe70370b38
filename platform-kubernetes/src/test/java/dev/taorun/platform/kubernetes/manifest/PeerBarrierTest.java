package dev.taorun.platform.kubernetes.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobId;
import java.io.IOException;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the barrier of 32 ranks against stand-ins for DNS servers. Time is counted in the barrier's
 * pauses, of which there are four a second, and one more rank starts during each.
 */
@Timeout(120)
class PeerBarrierTest {
  private static final int NODES = 32;

  /** The Service's own name stays cached with the one address that it had at first. */
  private static final String CLUSTER =
      """
      unset EPOCHREALTIME SECONDS
      pauses=0
      _taorun_pause() { ((SECONDS = ++pauses / 4, pauses < 1000)) || exit 1; }
      address() { printf "$format STREAM\\n$format DGRAM\\n" "$1" "$1"; }
      all() { for ((n = 0; n <= pauses && n < 32; n++)); do address $n; done; }
      one() { [[ $1 == _p*._tcp.* ]] && address $((RANDOM % (pauses + 1) % 32)); }
      none() { false; }
      getent() {
        case $2 in
          job) address 0 ;;
          job-*.job) rank=${2//[^0-9]/} && ((rank <= pauses)) && address "$rank" ;;
          *) $ports_answer "$2" ;;
        esac
      }
      """;

  @ParameterizedTest
  @CsvSource({"all, 10.0.0.%d", "all, fd00::%x", "one, 10.0.0.%d", "none, 10.0.0.%d"})
  void itEndsAsSoonAsTheLastRankHasStarted(String portsAnswer, String addressFormat)
      throws IOException {
    String script =
        "ports_answer=%s format=%s\n%s\nbarrier() {\n%s}\nbarrier; echo $pauses"
            .formatted(
                portsAnswer,
                addressFormat,
                CLUSTER,
                HeadlessService.peerBarrier(new JobId("job"), NODES));

    Process bash = new ProcessBuilder("bash", "-c", script).redirectErrorStream(true).start();

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8))
        .isEqualToIgnoringNewLines(Integer.toString(NODES - 1));
  }
}
