package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.plugin.Settings;
import dev.taorun.model.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

  /** Keeps this machine's own git settings out of the tests. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "PATH", System.getenv("PATH"),
          "GIT_CONFIG_NOSYSTEM", "1",
          "GIT_AUTHOR_NAME", "Test",
          "GIT_COMMITTER_NAME", "Test",
          "EMAIL", "test@example.com");

  private final Map<String, String> environment = new HashMap<>(ENVIRONMENT);
  private final List<String> notices = new ArrayList<>();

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
            "s**",
            "[[:lower:]].py",
            "[]a].pth",
            "[a&&b].py")
        .list()
        .ofMaxSize(4);
  }

  @Property(seed = "7", tries = 120)
  void withoutARepositoryItShipsWhatGitWouldAdd(
      @ForAll("rules") List<String> top, @ForAll("rules") List<String> nested) throws IOException {
    Path root = Files.createTempDirectory("workdir");
    try {
      for (String file : FILES) {
        Files.createDirectories(root.resolve(file).getParent());
        Files.createFile(root.resolve(file));
      }
      Files.write(root.resolve(".gitignore"), top);
      Files.write(root.resolve("src/.gitignore"), nested);

      List<String> byGit =
          shell(
              root,
              "git init -q && git ls-files --others --exclude-per-directory=.gitignore && rm -r .git");

      assertThat(scan(root).files())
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
        "git init -q; mkdir src scratch; printf '*.pth\\nscratch\\n' >.gitignore; touch src/a.py src/a.pth scratch/a.pth");

    assertThat(filesOf(root.resolve("src"))).containsExactly("a.py");
    assertThat(filesOf(root.resolve("scratch"))).containsExactly("a.pth");
  }

  @Test
  void aTrackedFileIsShippedAlthoughARuleMatchesIt(@TempDir Path root) throws IOException {
    shell(
        root,
        """
        git init -q; mkdir -p src/data; printf 'data/\\n*.json\\n' >.gitignore
        touch src/data/loader.py src/data/cache config.json dump.json deleted.py new.py
        git add -f src/data/loader.py config.json deleted.py; rm deleted.py
        """);

    assertThat(filesOf(root))
        .containsExactly(".gitignore", "config.json", "new.py", "src/data/loader.py");
    assertThat(filesOf(root.resolve("src/data"))).containsExactly("loader.py");
    assertThat(notices).isEmpty();
  }

  @Test
  void theUsersOwnRulesApplyInALinkedWorktreeToo(@TempDir Path root) throws IOException {
    shell(
        root,
        """
        mkdir -p .config/git; echo .env >.config/git/ignore
        git init -q main; cd main; touch a.py; git add .; git commit -qm one
        echo venv >.git/info/exclude; git worktree add -q ../linked; cd ../linked
        mkdir venv empty; touch venv/python .env
        """);
    environment.put("HOME", root.toString());

    Workdir workdir = scan(root.resolve("linked"));

    assertThat(workdir.files()).extracting(Workdir.Entry::path).containsExactly("a.py");
    assertThat(workdir.bareFolders()).containsExactly("empty");
  }

  @Test
  void aRepositoryWithinFollowsItsOwnRules(@TempDir Path root) throws IOException {
    shell(
        root,
        """
        git init -q lib; cd lib; touch a.json; git add .; git commit -qm one; cd ..
        git init -q top; cd top; echo '*.json' >.gitignore
        for name in full absent; do git -c protocol.file.allow=always submodule -q add ../lib $name; done
        git commit -qm one; git submodule -q deinit absent; git clone -q ../lib cloned
        """);

    assertThat(filesOf(root.resolve("top")))
        .containsExactly(".gitignore", ".gitmodules", "cloned/a.json", "full/a.json");
    assertThat(notices).singleElement().asString().contains("not checked out: absent.");
  }

  @Test
  void theVariablesOfAGitHookDoNotLeadToAnotherRepository(@TempDir Path root) throws IOException {
    shell(
        root,
        "git init -q other; git init -q code; cd code; echo '*' >.gitignore; touch a; git add -f a");
    environment.put("GIT_DIR", root.resolve("other/.git").toString());

    assertThat(filesOf(root.resolve("code"))).containsExactly("a");
  }

  @Test
  void theRepositorysFileSystemMonitorIsNotStarted(@TempDir Path root) throws IOException {
    shell(root, "git init -q; touch a; git add a; git config core.fsmonitor 'touch started #'");

    assertThat(filesOf(root)).containsExactly("a");
    assertThat(root.resolve("started")).doesNotExist();
  }

  @Test
  void ifGitFailsTheIgnoreFilesDecide(@TempDir Path root) throws IOException {
    shell(
        root, "git init -q; echo damaged >.git/index; echo '*.pth' >.gitignore; touch a.py a.pth");

    assertThat(filesOf(root)).containsExactly(".gitignore", "a.py");
    assertThat(notices).singleElement().asString().contains("cannot read the repository");
  }

  @Test
  void namesArriveAsTheyAreOrAreReported(@TempDir Path root) throws IOException {
    shell(
        root,
        """
        git init -q; touch "$(printf 'caf\\303\\251')" "$(printf 'two\\nlines')" '"a b"'
        latin="$(printf 'caf\\351s')"; mkdir "$latin"; touch "$latin/a"
        echo 'version https://git-lfs.github.com/spec/v1' >model.bin
        """);

    assertThat(filesOf(root)).containsExactly("\"a b\"", "café", "model.bin", "two\nlines");
    assertThat(notices)
        .satisfiesExactly(
            pointer -> assertThat(pointer).contains("model.bin", "git lfs pull"),
            name -> assertThat(name).contains("not UTF-8, and are left out: caf\uFFFDs."));
  }

  @Test
  void linksAreNotFollowed(@TempDir Path root) throws IOException {
    shell(
        root,
        "mkdir code; cd code; mkdir empty; ln -s .. outside; ln -s . loop; ln -s /later dangling; touch run; chmod +x run");

    Workdir workdir = scan(root.resolve("code"));

    assertThat(workdir.files()).containsExactly(new Workdir.Entry("run", 0, true));
    assertThat(workdir.links())
        .isEqualTo(Map.of("outside", "..", "loop", ".", "dangling", "/later"));
    assertThat(workdir.bareFolders()).containsExactly("empty");
    assertThat(notices).singleElement().asString().contains("lead out", "outside -> ..");
  }

  @Test
  void aLinkToAShippedFileWorksInTheCopy(@TempDir Path root) throws IOException {
    shell(
        root,
        """
        mkdir -p code/conf; cd code; echo 'hidden*' >.gitignore; touch a hidden
        ln -s "$PWD/a" conf/absolute; ln -s ../code/a around; ln -s ../a conf/plain
        ln -s a hidden-step; ln -s hidden-step chained; ln -s hidden lost
        """);

    assertThat(scan(root.resolve("code")).links())
        .isEqualTo(
            Map.of(
                "conf/absolute", "../a",
                "around", "a",
                "conf/plain", "../a",
                "chained", "a",
                "lost", "hidden"));
    assertThat(notices).singleElement().asString().contains("git ignores", "lost -> hidden");
  }

  @Test
  void aLinkGivesWayToAnInput(@TempDir Path root) throws IOException {
    shell(root, "mkdir code disk; cd code; ln -s ../disk data; ln -s ../disk models");

    assertThat(scan(root.resolve("code"), "data/", "models/base/").links()).isEmpty();
    assertThat(notices).singleElement().asString().contains("lie within them: models.");
  }

  private List<String> filesOf(Path folder) {
    return scan(folder).files().stream().map(Workdir.Entry::path).toList();
  }

  private Workdir scan(Path folder, String... inputs) {
    JobSpec.Builder job = JobSpec.builder().workdir(folder);
    Stream.of(inputs).forEach(path -> job.input(path, "s3://bucket/" + path));
    return Workdir.scan(job.build(), new Settings(environment, folder, notices::add)).orElseThrow();
  }

  private static List<String> shell(Path folder, String script) throws IOException {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    shell.environment().clear();
    shell.environment().putAll(ENVIRONMENT);
    Process process = shell.start();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    assertThat(process.onExit().join().exitValue()).as(script).isZero();
    return lines;
  }
}
