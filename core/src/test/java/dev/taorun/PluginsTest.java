package dev.taorun;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.model.JobSpec;
import dev.taorun.model.PluginInfo;
import dev.taorun.spi.JobPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real jars, compiled here, in real plugin folders. */
class PluginsTest {
  private static final String POLICY =
      """
      package demo;
      import dev.taorun.model.*;
      import dev.taorun.spi.*;
      public class Policy implements JobPolicy {
        public String id() { return "%s"; }
        public java.util.List<Option<?>> options() { return java.util.List.of(Option.duration("patience", "How long")); }
        public JobSpec apply(JobSpec job, Caller who) { %s }
        static boolean sees(String name) {
          try { return Class.forName(name, false, Thread.currentThread().getContextClassLoader()) != null; }
          catch (ClassNotFoundException e) { return false; }
        }
      }""";
  private static final JobSpec JOB =
      JobSpec.builder().image("any").command("true").launcher("none").build();

  @TempDir Path home;
  private final FakePlatform platform = new FakePlatform();
  private final List<String> notices = new ArrayList<>();

  private Taorun open(String requiredPolicies) {
    return platform
        .facade(home, Map.of("TAORUN_REQUIRED_POLICIES", requiredPolicies))
        .notices(notices::add)
        .build();
  }

  /** Makes a folder with the policy's jar and a jar of the library {@code lib.Version}. */
  private Path install(String name, String id, String libraryVersion, String body)
      throws IOException {
    Path folder = Files.createDirectories(home.resolve("plugins/" + name));
    Path build = Files.createDirectories(home.resolve("build/" + name));
    Path library =
        Files.writeString(
            build.resolve("Version.java"),
            "package lib; public class Version { public static String get() { return \""
                + libraryVersion
                + "\"; } }");
    Path policy = Files.writeString(build.resolve("Policy.java"), POLICY.formatted(id, body));
    Files.writeString(
        Files.createDirectories(build.resolve("META-INF/services"))
            .resolve(JobPolicy.class.getName()),
        "demo.Policy");
    tool(
        "javac",
        "-proc:none",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        build.toString(),
        library.toString(),
        policy.toString());
    tool("jar", "cf", folder.resolve("library.jar").toString(), "-C", build.toString(), "lib");
    tool(
        "jar",
        "cf",
        folder.resolve(name + ".jar").toString(),
        "-C",
        build.toString(),
        "demo",
        "-C",
        build.toString(),
        "META-INF");
    return folder;
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  @Test
  void eachPluginSeesItsOwnLibraryAndOfOursOnlyTheExportedPackages() throws IOException {
    String body =
        "return job.toBuilder().label(id(), lib.Version.get() + sees(\"lib.Version\") + sees(\"dev.taorun.Json\") + sees(\"org.yaml.snakeyaml.Yaml\") + sees(\"dev.taorun.internal.text.Fields\")).build();";
    install("first", "a", "v1-", body);
    install("second", "b", "v2-", body);

    try (Taorun taorun = open("a, b")) {
      taorun.submit(JOB);
      taorun.dryRun(JOB);

      assertThat(platform.launches.get(0).job().labels())
          .isEqualTo(Map.of("a", "v1-truetruefalsefalse", "b", "v2-truetruefalsefalse"));
      assertThat(notices)
          .containsExactly("The policy 'a' has set labels.", "The policy 'b' has set labels.");
      assertThatThrownBy(
              () ->
                  taorun.submit(
                      JOB.toBuilder()
                          .option("a", "patiense", "1s")
                          .option("b", "patience", "soon")
                          .build()))
          .hasMessageContainingAll(
              "options.a.patiense: unknown key; did you mean 'patience'?",
              "options.b.patience: must be a time");
    }
  }

  @Test
  void brokenPluginsAreNamedAndStopNothingUnlessTheyAreRequired() throws IOException {
    Path first = install("first", "twin", "1", "return job;");
    Path second = install("second", "twin", "1", "return job;");
    Files.writeString(
        install("damaged", "damaged", "1", "return job;").resolve("library.jar"),
        "half a download");
    install("misnamed", "Bad Id", "1", "return job;");
    Files.createDirectories(home.resolve("plugins/empty"));
    Files.copy(first.resolve("first.jar"), home.resolve("plugins/loose.jar"));

    try (Taorun taorun = open("")) {
      taorun.submit(JOB);

      assertThat(
              taorun.plugins().stream()
                  .filter(plugin -> plugin.problem().isPresent())
                  .map(PluginInfo::id))
          .containsExactly("damaged", "empty", "loose.jar", "misnamed", "twin");
      assertThat(notices)
          .hasSize(5)
          .anyMatch(
              notice ->
                  notice.contains(
                      first.resolve("first.jar") + " and " + second.resolve("second.jar")));
    }
    for (String required : List.of("damaged", "twin", "absent")) {
      try (Taorun taorun = open(required)) {
        assertThatThrownBy(() -> taorun.submit(JOB))
            .isInstanceOf(NotAllowedException.class)
            .hasMessageContaining("'" + required + "' is required");
      }
    }
    assertThat(platform.launches).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "throw new IllegalStateException(\"no budget\"); | no budget",
        "return null; | it returned no job",
        "return job.toBuilder().name(lib.Version.get()).build(); | lacks a library"
      })
  void aPolicyThatFailsInAnyWayRefusesTheJob(String body, String reason) throws IOException {
    Files.delete(install("strict", "strict", "1", body).resolve("library.jar"));

    try (Taorun taorun = open("")) {
      assertThatThrownBy(() -> taorun.submit(JOB))
          .isInstanceOf(NotAllowedException.class)
          .hasMessageContainingAll("policy 'strict'", reason);
    }
    assertThat(platform.launches).isEmpty();
  }

  @Test
  void aPolicyCanFillInWhatIsRequired() throws IOException {
    install(
        "image",
        "image",
        "team/image:1",
        "return job.toBuilder().image(lib.Version.get()).build();");

    try (Taorun taorun = open("")) {
      taorun.submit(taorun.load(JobFile.parseYaml("{command: train, launcher: none}")));
    }

    assertThat(platform.launches.get(0).job().image()).contains("team/image:1");
  }
}
