package dev.taorun.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.PlatformException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Shell;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds the files behind a {@link Shell}, which is a real bash here, to the contract of a store.
 */
class ShellFilesTest extends StorageBackendContract {
  private final Shell shell =
      new Shell("bash", List.of("bash", "-s"), Map.of("PATH", System.getenv("PATH")));

  @TempDir Path root;

  @AfterEach
  void hangUp() {
    shell.close();
  }

  @Override
  protected StorageBackend plugin() {
    return new StorageBackend() {
      @Override
      public String id() {
        return "far";
      }

      @Override
      public Set<String> schemes() {
        return Set.of("file");
      }

      @Override
      public Store open(StorageContext context) {
        return shell.files(root.toString());
      }
    };
  }

  @Override
  protected Location newFolder() {
    return Location.parse("file:///" + UUID.randomUUID());
  }

  @Test
  void aNameCannotPassForAnotherEntry() throws IOException {
    String name = "a\n81a4 7 2026-01-01 00:00:00.0 +0000 /b";
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), "x");

    assertThat(
            shell
                .files(root.toString())
                .list(Location.parse("file:///"))
                .map(object -> object.location().path() + " " + object.size()))
        .containsExactly(name + " 1");
  }

  @Test
  void requestsOfManyThreadsGetTheirOwnReplies() {
    List<Integer> numbers = IntStream.range(0, 100).boxed().toList();

    assertThat(
            Parallel.map(
                numbers,
                8,
                n -> {
                  Shell.Reply reply =
                      shell.run(
                          "printf '\\0'; cat; echo -%d >&2; exit %d".formatted(n, n),
                          Content.of(new byte[n % 2 * n]));
                  return reply.bytes().length + " " + reply.errors() + " " + reply.exitCode();
                }))
        .isEqualTo(numbers.stream().map(n -> (1 + n % 2 * n) + " -" + n + " " + n).toList());
  }

  @Test
  void aLostConnectionMayHaveActedAndARefusedLoginIsNotAnOutage() {
    assertThatThrownBy(() -> shell.run("kill -KILL $$"))
        .isInstanceOfSatisfying(
            PlatformException.class, lost -> assertThat(lost.mayHaveActed()).isTrue());
    try (Shell locked =
        new Shell(
            "login",
            List.of("/bin/sh", "-c", "echo 'me@login: Permission denied (publickey).' >&2"),
            Map.of())) {
      assertThatThrownBy(() -> locked.run(":"))
          .hasMessageContaining("publickey")
          .isInstanceOfSatisfying(
              PlatformException.class, refusal -> assertThat(refusal.isUnreachable()).isFalse());
    }
  }
}
