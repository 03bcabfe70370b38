package dev.taorun.internal.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.transfer.Digests;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunnerBundleTest {
  @TempDir Path folder;

  private String storeAndCheck(Path jar, String rootName) throws IOException {
    Path root = folder.resolve(rootName);
    try (Archive bundle = RunnerBundle.of(List.of(jar), List.of(), folder.resolve("notes"));
        Stores stores = new Stores(List.of(new FileStorage()), Map.of(), notice -> {})) {
      bundle.store(stores, Location.parse("file://" + root));
      assertThat(Digests.sha256(root.resolve(".taorun/blobs/" + bundle.sha256() + ".zip")))
          .isEqualTo(bundle.sha256());
      return bundle.sha256();
    }
  }

  @Test
  void aNotedDigestServesAnotherStoreAndNoOtherContent() throws IOException {
    Path jar = Files.writeString(folder.resolve("a.jar"), "old");
    FileTime time = Files.getLastModifiedTime(jar);
    String old = storeAndCheck(jar, "first");
    assertThat(storeAndCheck(jar, "second")).isEqualTo(old);

    Files.setLastModifiedTime(Files.writeString(jar, "new"), time);
    assertThat(storeAndCheck(jar, "first")).isNotEqualTo(old);
  }
}
