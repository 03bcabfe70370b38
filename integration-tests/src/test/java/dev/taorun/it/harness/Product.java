package dev.taorun.it.harness;

import java.nio.file.Path;

/** The distribution archive, unpacked as a user would. */
public final class Product {
  public static final Path PROJECT = Path.of(System.getProperty("project.root"));
  public static final String FOLDER_NAME = "taorun-" + System.getProperty("project.version");
  public static final Path ARCHIVE = PROJECT.resolve("cli/target/" + FOLDER_NAME + ".tar.gz");
  public static final Path INSTALLED = unpack();

  private Product() {}

  public static String example(String name) {
    return PROJECT.resolve("examples").resolve(name).toString();
  }

  private static Path unpack() {
    Path folder = PROJECT.resolve("integration-tests/target/un packed");
    Child.run("rm", "-rf", folder.toString()).ok();
    Child.run("mkdir", "-p", folder.toString()).ok();
    Child.run("tar", "-xzf", ARCHIVE.toString(), "-C", folder.toString()).ok();
    return folder.resolve(FOLDER_NAME);
  }
}
