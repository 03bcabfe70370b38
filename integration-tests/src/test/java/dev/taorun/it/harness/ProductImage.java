package dev.taorun.it.harness;

import java.util.UUID;

/** An image with the layout that the Dockerfiles give, built once, without Docker. */
public final class ProductImage {
  private static final String NAME = build();

  private ProductImage() {}

  public static String name() {
    return NAME;
  }

  private static String build() {
    // Each build gets a new name, because a node keeps the images that it has pulled.
    String name = "taorun-" + UUID.randomUUID().toString().substring(0, 8);
    String folder = Product.PROJECT.resolve("integration-tests/target/image").toString();
    Child.run(
            "sh",
            "-c",
            "rm -rf \"$1\" && mkdir -p \"$1/fs/opt\" && cp -r \"$2\" \"$1/fs/opt/taorun\"",
            "-",
            folder,
            Product.INSTALLED.toString())
        .ok();
    ScriptCluster.script("export", "jre", folder + "/jre.tar").ok();
    Child.run("tar", "-xf", folder + "/jre.tar", "-C", folder + "/fs").ok();
    ScriptCluster.script("image", name, folder + "/fs").ok();
    return "images.test/" + name + ":1";
  }
}
