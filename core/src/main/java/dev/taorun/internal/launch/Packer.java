package dev.taorun.internal.launch;

import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.loader.PluginLoader;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import java.nio.file.Path;
import java.util.List;

/** Gives the planners access to this machine's files: the user's workdir and the runner's jars. */
public interface Packer {
  /** The runner's program, and what it needs on its class path for one job. */
  record Runner(RunnerProgram program, List<Path> jars, List<PluginLoader> plugins) {}

  Runner findRunner(List<StorageBackend> backends, boolean unpacksArchives);

  byte[] read(Workdir workdir, Workdir.Entry file);

  /** Packs an archive that the submit stores under the results root, and returns its SHA-256. */
  String pack(Workdir workdir);

  /** As {@link #pack(Workdir)}, for the runner's jars, which go under this root. */
  String pack(Runner runner, Location root);
}
