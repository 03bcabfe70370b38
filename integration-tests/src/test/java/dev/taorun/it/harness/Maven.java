package dev.taorun.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds other projects than this one. */
public final class Maven {
  private static final Path USUAL_REPOSITORY = Path.of(System.getProperty("maven.repository"));
  private static final Pattern MODULE = Pattern.compile("<module>(.*)</module>");

  private Maven() {}

  public static Run run(Path project, String... arguments) {
    return run(USUAL_REPOSITORY, project, arguments);
  }

  public static Run run(Path repository, Path project, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("maven.home") + "/bin/mvn",
                "-B",
                "-Dmaven.repo.local=" + repository));
    command.addAll(List.of(arguments));
    ProcessBuilder maven = new ProcessBuilder(command).directory(project.toFile());
    maven
        .environment()
        .put(
            "MAVEN_OPTS",
            System.getenv().getOrDefault("MAVEN_OPTS", "") + " -XX:TieredStopAtLevel=1");
    // This variable would make the other project use this project's settings.
    maven.environment().remove("MAVEN_PROJECTBASEDIR");
    return Child.run(maven);
  }

  /** The modules that {@code mvn install} installs as jars. */
  public static List<String> libraries() throws IOException {
    return MODULE
        .matcher(Files.readString(Product.PROJECT.resolve("pom.xml")))
        .results()
        .map(module -> module.group(1))
        .filter(module -> !Set.of("bom", "integration-tests", "benchmarks").contains(module))
        .toList();
  }

  public static Path jarOf(Path project, String module) throws IOException {
    try (Stream<Path> built = Files.list(project.resolve(module + "/target"))) {
      return built
          .filter(
              file ->
                  file.getFileName()
                      .toString()
                      .matches("taorun-" + module + "-[\\d.]+(-SNAPSHOT)?\\.jar"))
          .max(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  /**
   * Makes a repository that looks as it would after {@code mvn install}. All other artifacts are
   * links into the usual repository, which therefore never receives a test's build.
   */
  public static Path repositoryWithProduct(Path repository) throws IOException {
    linkAllBut("dev", USUAL_REPOSITORY, repository);
    install(repository, "parent", "pom", Product.PROJECT.resolve("pom.xml"));
    install(repository, "bom", "pom", Product.PROJECT.resolve("bom/pom.xml"));
    for (String module : libraries()) {
      install(repository, module, "pom", Product.PROJECT.resolve(module + "/pom.xml"));
      install(repository, module, "jar", jarOf(Product.PROJECT, module));
    }
    return repository;
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(entry -> !entry.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }

  private static void install(Path repository, String module, String extension, Path file)
      throws IOException {
    Path folder =
        Files.createDirectories(
            repository.resolve("dev/taorun/taorun-" + module + "/" + Product.VERSION));
    Files.copy(file, folder.resolve("taorun-" + module + "-" + Product.VERSION + "." + extension));
  }
}
