package dev.taorun;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SearchPathTest {
  @Test
  void theFirstExecutableFileWins(@TempDir Path top) throws IOException {
    Files.createDirectories(top.resolve("a/tool"));
    for (String folder : List.of("b", "c", "d")) {
      Path file = Files.createFile(Files.createDirectory(top.resolve(folder)).resolve("tool"));
      assertThat(file.toFile().setExecutable(!folder.equals("b"))).isTrue();
    }
    SearchPath path =
        SearchPath.of(Map.of("PATH", ":@/a:@/b:@/c:@/d".replace("@", top.toString())));

    assertThat(path.folders()).hasSize(4);
    assertThat(path.find("tool")).contains(top.resolve("c/tool"));
    assertThat(path.find("other")).isEmpty();
  }
}
