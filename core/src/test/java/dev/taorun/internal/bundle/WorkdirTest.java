package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkdirTest {
  private static final List<String> FILES =
      List.of(
          "a.py",
          "a.pth",
          "b c",
          "#x",
          "data/a.py",
          "data/raw/a.pth",
          "src/a.py",
          "src/data",
          "src/deep/data/b.pth",
          "src/deep/a.py");

  @Provide
  Arbitrary<List<String>> rules() {
    return Arbitraries.of(
            "*.pth",
            "!a.pth",
            "/a.py",
            "data",
            "data/",
            "/data",
            "!data/",
            "data/*",
            "data/**",
            "!data/a.py",
            "**/deep",
            "src/**/a.py",
            "*",
            "!*/",
            "!*.py",
            "a.p?",
            "[ab].pth",
            "[!a].*",
            "b c  ",
            "\\#x",
            "#x",
            "deep/a.py",
            "[",
            "s**")
        .list()
        .ofMaxSize(4);
  }

  @Property(seed = "7", tries = 120)
  void shipsWhatGitWouldAdd(@ForAll("rules") List<String> top, @ForAll("rules") List<String> nested)
      throws IOException {
    Path root = Files.createTempDirectory("workdir");
    try {
      for (String file : FILES) {
        Files.createDirectories(root.resolve(file).getParent());
        Files.createFile(root.resolve(file));
      }
      Files.write(root.resolve(".gitignore"), top);
      Files.write(root.resolve("src/.gitignore"), nested);

      List<String> byGit =
          shell(root, "git init -q && git ls-files --others --exclude-per-directory=.gitignore");

      assertThat(Workdir.scan(root).files())
          .extracting(Workdir.Entry::path)
          .containsExactlyInAnyOrderElementsOf(byGit);
    } finally {
      shell(root, "rm -rf \"$PWD\"");
    }
  }

  @Test
  void theRepositorysRulesApplyUnlessTheyHideTheWorkdirItself(@TempDir Path root)
      throws IOException {
    shell(
        root,
        "mkdir .git src scratch; printf '*.pth\\nscratch\\n' >.gitignore; touch src/a.py src/a.pth scratch/a.pth");

    assertThat(Workdir.scan(root.resolve("src")).files())
        .extracting(Workdir.Entry::path)
        .containsExactly("a.py");
    assertThat(Workdir.scan(root.resolve("scratch")).files())
        .extracting(Workdir.Entry::path)
        .containsExactly("a.pth");
  }

  @Test
  void linksAreNotFollowed(@TempDir Path root) throws IOException {
    shell(root, "mkdir empty; ln -s /etc outside; ln -s . loop; touch run; chmod +x run");

    Workdir workdir = Workdir.scan(root);

    assertThat(workdir.files()).containsExactly(new Workdir.Entry("run", 0, true));
    assertThat(workdir.links()).isEqualTo(Map.of("outside", "/etc", "loop", "."));
    assertThat(workdir.bareFolders()).containsExactly("empty");
  }

  private static List<String> shell(Path folder, String script) throws IOException {
    Process process = new ProcessBuilder("sh", "-c", script).directory(folder.toFile()).start();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    assertThat(process.onExit().join().exitValue()).as(script).isZero();
    return lines;
  }
}
