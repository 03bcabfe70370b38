package dev.taorun.internal.submit;

import dev.taorun.TaorunException;
import dev.taorun.internal.bundle.Archive;
import dev.taorun.internal.bundle.InstalledJars;
import dev.taorun.internal.bundle.PackedArchive;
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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** The archives of one submit. Closing this removes their temporary files. */
final class Archives implements Packer, AutoCloseable {
  private final Path cache;
  private final Map<Location, Archive> bundlesByRoot = new HashMap<>();
  private final Map<Workdir, PackedArchive> ofWorkdirs = new HashMap<>();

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
    // The runner's other libraries are needed only to unpack archives, and they make up a sixth of
    // what a rank would fetch.
    if (unpacksArchives) {
      classes.add(program.mainClass());
    }
    Set<Path> jars = new LinkedHashSet<>();
    program.essentials().forEach(type -> jars.add(InstalledJars.jarOf(type)));
    jars.addAll(InstalledJars.neededBy(classes));
    return new Runner(program, List.copyOf(jars), List.copyOf(plugins));
  }

  @Override
  public byte[] read(Workdir workdir, Workdir.Entry file) {
    return workdir.read(file);
  }

  @Override
  public String pack(Workdir workdir) {
    return archiveOf(workdir).sha256();
  }

  /** Packs the workdir, unless that was done. It is then stored with the other archives. */
  PackedArchive archiveOf(Workdir workdir) {
    return ofWorkdirs.computeIfAbsent(workdir, Archive::of);
  }

  @Override
  public String pack(Runner runner, Location root) {
    return bundlesByRoot
        .computeIfAbsent(
            root,
            unused -> RunnerBundle.of(runner.jars(), runner.plugins(), cache.resolve("bundles")))
        .sha256();
  }

  void store(Stores stores, Optional<Location> resultsRoot) {
    resultsRoot.ifPresent(
        root -> ofWorkdirs.values().forEach(archive -> archive.store(stores, root)));
    bundlesByRoot.forEach((root, bundle) -> bundle.store(stores, root));
  }

  @Override
  public void close() {
    ofWorkdirs.values().forEach(Archive::close);
    bundlesByRoot.values().forEach(Archive::close);
  }
}
