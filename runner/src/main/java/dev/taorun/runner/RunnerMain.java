package dev.taorun.runner;

import dev.taorun.TaorunException;
import dev.taorun.internal.loader.PluginFolders;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.PluginInfo;
import dev.taorun.spi.Launch;
import dev.taorun.spi.StorageBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The runner's entry point. The process ends only on SIGTERM, because a sidecar that exits is
 * started again.
 */
public final class RunnerMain {
  private RunnerMain() {}

  /**
   * The arguments are the plan's file, the scratch folder, and the folders of the plugins that the
   * job needs.
   */
  public static void main(String[] args) throws InterruptedException {
    ClassPreloader.start();
    Path scratch = Path.of(args[1]).toAbsolutePath().normalize();
    Control first = new Control(scratch.resolve("control"));
    CountDownLatch finished = new CountDownLatch(1);
    AtomicBoolean terminated = new AtomicBoolean();
    // After SIGTERM the JVM lives until this hook returns, which gives the last upload time to
    // finish.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  terminated.set(true);
                  awaitQuietly(finished);
                }));
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> first.current().threadDied(failure));
    first.startHeartbeat();
    try {
      if (!first.current().isDone()) {
        run(
            Path.of(args[0]),
            scratch,
            backendsWith(Stream.of(args).skip(2).map(Path::of).toList()),
            first,
            terminated::get);
      }
    } catch (IOException | RuntimeException | Error e) {
      first.current().giveUp(e);
    } finally {
      finished.countDown();
    }
    Thread.sleep(Long.MAX_VALUE);
  }

  private static void run(
      Path planFile,
      Path scratch,
      List<StorageBackend> backends,
      Control first,
      BooleanSupplier terminated)
      throws IOException, InterruptedException {
    RunnerPlan plan = RunnerPlan.decode(Files.readAllBytes(planFile));
    int rank = Integer.parseInt(System.getenv().getOrDefault(plan.rankVariable(), "0"));

    // The stores stay open until the process ends. A helper thread may still be reading when the
    // rank is done, and its failure on a closed store would count as a crash of the runner.
    Stores stores = new Stores(backends, System.getenv(), notice -> first.current().say(notice));
    boolean again = true;
    while (again) {
      again =
          new Runner(new RankContext(plan, rank, scratch, stores, first.current()), terminated)
              .run();
    }
  }

  private static List<StorageBackend> backendsWith(List<Path> pluginFolders) {
    List<StorageBackend> backends =
        new ArrayList<>(
            List.of(
                new FileStorage(
                    System.getenv().getOrDefault(Launch.Sidecar.FILE_ROOT_VARIABLE, ""))));
    ServiceLoader.load(StorageBackend.class).forEach(backends::add);
    PluginFolders plugins = PluginFolders.of(pluginFolders);
    if (!plugins.broken().isEmpty()) {
      PluginInfo first = plugins.broken().get(0);
      throw new TaorunException(
          "the plugin " + first.origin() + " cannot be loaded: " + first.problem().orElse(""));
    }
    backends.addAll(plugins.provide(StorageBackend.class));
    return backends;
  }

  private static void awaitQuietly(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
