package dev.taorun.it.harness;

import java.nio.file.Path;

/** The distribution archive, unpacked as a user would. */
public final class Product {
  public static final Path PROJECT = Path.of(System.getProperty("project.root"));
  public static final String VERSION = System.getProperty("project.version");
  public static final String FOLDER_NAME = "taorun-" + VERSION;
  public static final Path ARCHIVE = PROJECT.resolve("cli/target/" + FOLDER_NAME + ".tar.gz");
  public static final Path INSTALLED = unpack();

  private Product() {}

  public static String example(String name) {
    return PROJECT.resolve("examples").resolve(name).toString();
  }

  /** Commits today's files to a new git repository, since the project's own may lack them. */
  public static Path repositoryIn(Path folder) {
    Child.run(
            "sh",
            "-ec",
            "mkdir -p \"$2\"; tar -cC \"$1\" --exclude=target --exclude=.git . | tar -xC \"$2\"; git init -q \"$2\"",
            "-",
            PROJECT.toString(),
            folder.toString())
        .ok();
    commitAll(folder);
    return folder;
  }

  public static void commitAll(Path repository) {
    Child.run(
            "sh",
            "-ec",
            "cd \"$1\"; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm test",
            "-",
            repository.toString())
        .ok();
  }

  private static Path unpack() {
    Path folder = PROJECT.resolve("integration-tests/target/un packed");
    Child.run("rm", "-rf", folder.toString()).ok();
    Child.run("mkdir", "-p", folder.toString()).ok();
    Child.run("tar", "-xzf", ARCHIVE.toString(), "-C", folder.toString()).ok();
    return folder.resolve(FOLDER_NAME);
  }

  /**
   * A PATH on which {@code nice} does nothing. The launcher makes its class archive at a low
   * priority, which takes minutes while other tests keep the processors busy.
   */
  public static String pathWithoutNice() {
    return PROJECT.resolve("integration-tests/src/test/resources/not-nice")
        + ":"
        + System.getenv("PATH");
  }
}
