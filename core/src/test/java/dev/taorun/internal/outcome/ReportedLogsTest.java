package dev.taorun.internal.outcome;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.wrapper.Wrapper;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.LogLine;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Bash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Jobs of several ranks, written after public bug reports and after runs of real PyTorch. */
class ReportedLogsTest {
  static Stream<LogCase> cases() {
    return LogCase.in(
        "crashes", "gpus", "network", "program", "hangs", "misleading", "mpi", "later");
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theClassTheRankAndTheAdviceAreRight(LogCase reported) {
    Map<Integer, List<String>> tails =
        reported.present().collect(toMap(LogCase.Rank::index, LogCase.Rank::log));

    FailureAnalysis analysis =
        new Diagnosis(Advisor.DEFAULT).of(reported.job(), tails).orElseThrow();

    String context = "%s (%s): %s".formatted(reported, reported.source(), analysis);
    assertThat(analysis.rootCauseRank()).as(context).isEqualTo(reported.culprit());
    assertThat(analysis.errorClass()).as(context).isEqualTo(reported.errorClass());
    assertThat(analysis.suggestion()).as(context).contains(reported.advice());
    assertThat(analysis.evidence().stream().map(LogLine::text).collect(joining("\n")))
        .as(context)
        .contains(reported.evidence());
  }

  /** A victim that does not wait, or a culprit that does, can cost the job its culprit's log. */
  @Test
  void theWrapperTakesTheSameRanksForVictims(@TempDir Path folder) throws Exception {
    Map<List<String>, String> expected = new LinkedHashMap<>();
    for (LogCase reported : cases().toList()) {
      reported
          .present()
          .filter(rank -> Ranks.failedByItself(rank.observation()))
          .filter(rank -> !rank.words().contains("timeout"))
          .forEach(rank -> expected.put(rank.log(), verdictOn(reported, rank)));
    }

    List<List<String>> logs = List.copyOf(expected.keySet());
    List<String> signals = signalsOfWrapper(logs, folder);

    assertThat(signals).hasSameSizeAs(logs).contains("-PROF", "-XFSZ");
    List<String> disagreements = new ArrayList<>();
    for (int i = 0; i < logs.size(); i++) {
      String verdict = expected.getOrDefault(logs.get(i), "");
      if (!verdict.startsWith(signals.get(i))) {
        disagreements.add(verdict);
      }
    }
    assertThat(disagreements).isEmpty();
  }

  @Test
  void stacksThatFillATailCallForALongerOne() {
    List<String> tail = new ArrayList<>(Collections.nCopies(LogEnd.USUAL_LINES, "step"));
    assertThat(LogEnd.isCrowded(tail)).isFalse();

    tail.set(150, "Current thread 0x00007f01 (most recent call first):");
    assertThat(LogEnd.isCrowded(tail)).isTrue();
    assertThat(LogEnd.isCrowded(tail.subList(100, 200))).isFalse();
  }

  /** The signal that the wrapper should send itself, and whose log it is about. */
  private static String verdictOn(LogCase reported, LogCase.Rank rank) {
    boolean victim =
        new LogFindings(Advisor.DEFAULT, reported.job(), rank.observation(), rank.log())
            .best()
            .filter(finding -> finding.weight() == Finding.Weight.SECONDARY)
            .isPresent();
    boolean waits = victim != rank.words().contains("wrapper-differs");
    return (waits ? "-PROF" : "-XFSZ") + " for rank " + rank.index() + " of " + reported;
  }

  private static List<String> signalsOfWrapper(List<List<String>> logs, Path folder)
      throws IOException {
    List<String> script = new ArrayList<>();
    script.add("_taorun_secondary=" + Bash.quote(Signatures.secondaryPattern()));
    script.add("_taorun_noise=" + Bash.quote(Signatures.noisePattern()));
    script.add("_taorun_exception=" + Bash.quote(Signatures.ownErrorPattern()));
    script.add(Bash.script(Wrapper.class.getResourceAsStream("wrapper-victim.sh")));
    script.add("kill() { echo \"$1\"; }");
    for (int i = 0; i < logs.size(); i++) {
      Path log = Files.write(folder.resolve("log-" + i), logs.get(i));
      script.add("_taorun_judge <" + Bash.quote(log.toString()));
    }
    Process bash =
        new ProcessBuilder("bash", Files.write(folder.resolve("judge.sh"), script).toString())
            .redirectErrorStream(true)
            .start();
    return new String(bash.getInputStream().readAllBytes(), UTF_8).lines().toList();
  }
}
