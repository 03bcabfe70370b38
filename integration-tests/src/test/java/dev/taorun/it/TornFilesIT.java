package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.LocalOutputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A file whose writer is stopped half way must not replace its stored copy, and a writer that can
 * finish must be given the time.
 */
class TornFilesIT extends LocalOutputs {
  /** Overwrites the first half of {@code last} in place, and then hangs with the file open. */
  private static final String HALF_IN_PLACE =
      "{ head -c 50000 ~/new; echo torn >&2; sleep 600; } | dd of=last conv=notrunc bs=1000 2>/dev/null";

  @BeforeEach
  void writeSamples() throws IOException {
    Random random = new Random(1);
    for (String name : new String[] {"old", "new"}) {
      byte[] content = new byte[100_000];
      random.nextBytes(content);
      Files.write(sample(name), content);
      try (ZipOutputStream zip =
          new ZipOutputStream(Files.newOutputStream(sample(name + ".zip")))) {
        zip.setLevel(Deflater.NO_COMPRESSION);
        zip.putNextEntry(new ZipEntry("data.pkl"));
        zip.write(content);
      }
    }
  }

  private Path sample(String name) {
    return user.home().resolve(name);
  }

  private void assertStayedWhole(String id, String sample) {
    assertThat(stored(id, "results/last")).hasSameBinaryContentAs(sample(sample));
    assertThat(stored(id, "results/last.partial")).exists();
    assertThat(user.status(id).path("message").asText())
        .contains("results/last may be half-written");
  }

  @Test
  void aStumpReplacesNothingThoughTheCommandExitsZeroOnSigterm() {
    String id =
        submit(
            "",
            "cp ~/old.zip last; stored last; trap 'exit 0' TERM; (head -c 1000 ~/new.zip; echo torn >&2; sleep 600) >last & wait");
    user.awaitLog(id, "torn");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);

    assertStayedWhole(id, "old.zip");
    assertThat(afterResume(id, 0, "ls; cmp last ~/old.zip")).containsExactly("last");
  }

  @Test
  void aFileThatSigtermCaughtInPlaceReplacesNothing() {
    String id =
        submit(
            "",
            "cp ~/old last; stored last; trap 'exit 0' TERM; "
                + HALF_IN_PLACE
                + " & passes 2; echo waited; wait");
    user.awaitLog(id, "waited");

    user.taorun("cancel", id).ok();
    user.taorun("wait", id).exits(1);

    assertStayedWhole(id, "old");
  }

  @Test
  void aWriterThatIsKilledUnderALauncherReplacesNothing() {
    String id =
        submit(
            "",
            "cp ~/old last; stored last; "
                + HALF_IN_PLACE
                + " & passes 1; kill -KILL $!; sleep 1; kill -KILL $(jobs -p); exit 1");

    user.taorun("wait", id).exits(1);

    assertStayedWhole(id, "old");
  }

  /** A census calls {@code stat} once it has found the open files, so this one dies in between. */
  @Test
  void aWriterThatIsKilledDuringACensusReplacesNothing() throws IOException {
    Path stat = Files.createDirectory(user.home().resolve("killer")).resolve("stat");
    Files.writeString(
        stat,
        """
        #!/bin/bash
        if [[ -s ~/doomed && $* == *"/proc/$(<~/doomed)/"* ]]; then
          [[ -e ~/seen ]] && kill -KILL "$(<~/doomed)" && sleep 0.2
          : >~/seen
        fi
        PATH=${PATH#*:} exec stat "$@"
        """);
    Files.setPosixFilePermissions(stat, PosixFilePermissions.fromString("rwx------"));
    String id =
        submit(
            "env_vars: {PATH: '" + stat.getParent() + ":/usr/bin:/bin'}",
            """
            cp ~/old last; stored last
            { head -c 50000 ~/new; echo $BASHPID >~/doomed; exec sleep 600; } 1<>last &
            wait $!; sleep 1; exit 1
            """);

    user.taorun("wait", id, "--timeout", "2m").exits(1);

    assertStayedWhole(id, "old");
  }

  @Test
  void aZipThatIsHalfOverwrittenIsKnownByItsChecksums() {
    String id =
        submit(
            "",
            "cp ~/old.zip last; stored last; head -c 50000 ~/new.zip | dd of=last conv=notrunc");

    user.taorun("wait", id).ok();

    assertStayedWhole(id, "old.zip");
  }

  @Test
  void aSaveThatNeverEndsIsKilledWithTheGracePeriod() {
    String id =
        submit(
            "options: {local: {grace_period: 6s}}",
            "cp ~/old last; stored last; " + HALF_IN_PLACE + " &");

    user.taorun("wait", id).ok();

    assertStayedWhole(id, "old");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "0 | (head -c 1000 ~/new; sleep 3; tail -c +1001 ~/new) >last &",
        "0 | setsid bash -c 'head -c 1000 ~/new; sleep 3; tail -c +1001 ~/new' >last & sleep 0.2",
        "1 | trap 'cp ~/new last; exit 1' TERM; kill -TERM $PPID; sleep 600 & wait",
        "1 | trap '' TERM; (head -c 1000 ~/new; kill -TERM $PPID; sleep 2; tail -c +1001 ~/new) >last",
      })
  void aWriterThatFinishesReplacesTheCopy(int exitCode, String save) {
    String id = submit("", "cp ~/old last; stored last; " + save);

    user.taorun("wait", id).exits(exitCode);

    assertThat(stored(id, "results/last")).hasSameBinaryContentAs(sample("new"));
    assertThat(results(id)).containsOnlyKeys("results/last");
  }

  @Test
  void aMonitorInTheBackgroundIsNotWaitedFor() {
    String id = submit("", "while :; do date; sleep 0.1; done >gpu.log & sleep 0.5");

    user.taorun("wait", id, "--timeout", "2m").ok();

    assertThat(results(id)).containsOnlyKeys("results/gpu.log");
  }

  @Test
  void aLinkStaysWithItsLastWholeTargetEvenIfThatWasDeleted() {
    String id =
        submit(
            "",
            """
            cp ~/old.zip e1.pth; ln -s e1.pth latest.pth; stored e1.pth; passes 1
            head -c 1000 ~/new.zip >e2.pth; ln -sf e2.pth latest.pth; rm e1.pth; passes 1; kill -KILL $$
            """);
    user.taorun("wait", id).exits(1);

    assertThat(afterResume(id, 0, "ls; cmp latest.pth ~/old.zip"))
        .containsExactly("e1.pth", "latest.pth");
  }

  @Test
  void aNewPickleThatWasCutOffDoesNotComeBack() {
    String id =
        submit(
            "",
            "cp ~/old state_1.pkl; { head -c 1000 ~/new; stored state_2.pkl; kill -KILL $$; } >state_2.pkl");
    user.taorun("wait", id).exits(1);

    assertThat(afterResume(id, 0, "ls")).containsExactly("state_1.pkl");
  }

  @Tag("slow")
  @Test
  void aSaveThatOverwritesSeveralFilesComesBackAsOne() {
    String id =
        submit(
            "",
            """
            cp ~/old.zip model.pt; cp ~/old.zip optimizer.pt; stored model.pt; stored optimizer.pt; passes 1
            head -c 1000 ~/new.zip >optimizer.pt; cp ~/new.zip model.pt; stored model.pt; kill -KILL $$
            """);
    user.taorun("wait", id).exits(1);

    assertThat(
            afterResume(id, 0, "cmp model.pt ~/old.zip && cmp optimizer.pt ~/old.zip && echo old"))
        .containsExactly("old");
  }
}
