package dev.taorun.internal.wrapper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.spi.Bash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keeps the map at the top of {@code wrapper.sh} true to the scripts. */
class WrapperMapTest {
  private static final Path SCRIPTS = Path.of("src/main/resources/dev/taorun/internal/wrapper");

  private final List<String> scripts = new ArrayList<>();
  private String map;

  @BeforeEach
  void readScripts() throws IOException {
    try (Stream<Path> files = Files.list(SCRIPTS)) {
      for (Path file : files.toList()) {
        scripts.add(Bash.script(Files.newInputStream(file)));
      }
    }
    map = Files.readString(SCRIPTS.resolve("wrapper.sh")).split("\n\n", 2)[0];
  }

  @Test
  void itNamesEverySignalThatIsTrapped() {
    assertThat(wordsOfSection("SIGNALS"))
        .containsAll(found("(?m)trap .* ([A-Z]+)$").filter(name -> !name.equals("EXIT")).toList());
  }

  @Test
  void itNamesEveryControlFile() {
    assertThat(wordsOfSection("FILES")).containsAll(found("_control/([a-z-]+)").toList());
  }

  @Test
  void itNamesEveryVariableThatTwoScriptsShare() {
    List<String> functions = found("_taorun_(\\w+)\\(\\)").toList();
    List<String> shared =
        found("_taorun_(\\w+)")
            .filter(name -> !functions.contains(name))
            .filter(
                name ->
                    scripts.stream()
                            .filter(Pattern.compile("_taorun_" + name + "\\b").asPredicate())
                            .count()
                        > 1)
            .toList();

    assertThat(shared).contains("cause");
    assertThat(wordsOfSection("VARIABLES")).containsAll(shared);
  }

  private Stream<String> found(String regex) {
    return Pattern.compile(regex)
        .matcher(String.join("", scripts))
        .results()
        .map(match -> match.group(1))
        .distinct();
  }

  private List<String> wordsOfSection(String title) {
    String section = map.substring(map.indexOf("# " + title)).split("\n#\n", 2)[0];
    return List.of(section.split("[^\\w-]+"));
  }
}
