package dev.taorun.internal.submit;

import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.InstalledJars;
import dev.taorun.internal.bundle.RunnerBundle;
import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.launch.Packer;
import dev.taorun.internal.loader.Isolation;
import dev.taorun.internal.loader.PluginLoader;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;

/** The archives of one submit. Closing this removes their temporary files. */
final class Archives implements Packer, AutoCloseable {
  private final Path cache;
  private final List<Archive> packed = new ArrayList<>();

  Archives(Path cache) {
    this.cache = cache;
  }

  @Override
  public Runner findRunner(List<StorageBackend> backends, boolean unpacksArchives) {
    String missing =
        "This job moves data, and the runner is not installed. Add the taorun-runner module.";
    RunnerProgram program =
        ServiceLoader.load(RunnerProgram.class)
            .findFirst()
            .orElseThrow(() -> new TaorunException(missing));
    Set<PluginLoader> plugins = new LinkedHashSet<>();
    List<Class<?>> classes = new ArrayList<>(List.of(RunnerPlan.class));
    for (StorageBackend backend : backends) {
      Isolation.loaderOf(backend)
          .ifPresentOrElse(plugins::add, () -> classes.add(backend.getClass()));
    }
    // The runner's own libraries are needed only to unpack archives, and they make up a sixth of
    // what a rank would fetch.
    if (unpacksArchives) {
      classes.add(program.mainClass());
    }
    Set<Path> jars = new LinkedHashSet<>(List.of(InstalledJars.jarOf(program.mainClass())));
    jars.addAll(InstalledJars.neededBy(classes));
    return new Runner(program, List.copyOf(jars), List.copyOf(plugins));
  }

  @Override
  public byte[] read(Workdir workdir, Workdir.Entry file) {
    return workdir.read(file);
  }

  @Override
  public String pack(Workdir workdir) {
    return keep(Archive.of(workdir));
  }

  @Override
  public String pack(Runner runner) {
    return keep(RunnerBundle.of(runner.jars(), runner.plugins(), cache.resolve("bundles")));
  }

  void store(Stores stores, Location root) {
    packed.forEach(archive -> archive.store(stores, root));
  }

  @Override
  public void close() {
    packed.forEach(Archive::close);
  }

  private String keep(Archive archive) {
    packed.add(archive);
    return archive.sha256();
  }
}
