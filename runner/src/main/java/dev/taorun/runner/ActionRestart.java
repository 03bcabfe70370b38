package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.ModelFiles;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.model.Value;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Prepares the restored outputs so that an action can run again. A training is pointed to its own
 * newest checkpoint. An export has its earlier output file deleted, because it would refuse to
 * overwrite it.
 */
record ActionRestart(RankContext context) {
  void prepare() throws IOException {
    ActionPlan action = context.plan().action();
    for (String place : action.products()) {
      Path product = context.pathOf(place);
      if (!isInput(product) && Files.isRegularFile(product, LinkOption.NOFOLLOW_LINKS)) {
        Files.delete(product);
      }
    }
    if (action.search().isPresent()) {
      announce(newestCheckpoint(action.search().get()));
    }
  }

  private Optional<String> newestCheckpoint(ActionPlan.CheckpointSearch search) throws IOException {
    Map<String, Long> sizes = new HashMap<>();
    Map<String, String> links = new HashMap<>();
    for (ActionPlan.Folder folder : search.folders()) {
      list(folder, sizes, links);
    }
    return new ModelFiles(sizes, links)
        .pick(search.kind())
        .flatMap(
            place ->
                search.folders().stream()
                    .filter(folder -> (place + "/").startsWith(folder.place() + "/"))
                    .map(folder -> folder.path() + place.substring(folder.place().length()))
                    .findFirst());
  }

  private void announce(Optional<String> checkpoint) throws IOException {
    Path found = context.pathOf(ActionPlan.FOUND_CHECKPOINT);
    Files.deleteIfExists(found);
    if (checkpoint.isPresent()) {
      Files.writeString(found, JsonText.write(Value.of(checkpoint.get())));
      context.say("continuing from the job's own checkpoint " + checkpoint.get());
    }
  }

  /** Adds the folder's files and links to the maps, by their paths in the scratch folder. */
  private void list(ActionPlan.Folder folder, Map<String, Long> sizes, Map<String, String> links)
      throws IOException {
    Path root = context.pathOf(folder.place());
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            String place = folder.place() + "/" + FileNames.name(root.relativize(file));
            if (attributes.isRegularFile() && !isInput(file)) {
              sizes.put(place, attributes.size());
            } else if (attributes.isSymbolicLink()) {
              links.put(place, relativeTarget(file, folder));
            }
            return FileVisitResult.CONTINUE;
          }

          /**
           * A folder that does not exist yet, or that cannot be read, has no checkpoint to offer.
           */
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure) {
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /**
   * Returns the link's target relative to the link's folder. An absolute link uses the path that
   * the job sees, which a mount can make different from the path that the runner sees.
   */
  private String relativeTarget(Path link, ActionPlan.Folder folder) throws IOException {
    Path target = Files.readSymbolicLink(link);
    if (!target.isAbsolute()) {
      return FileNames.name(target);
    }
    Path rootInJob = FileNames.path(folder.path());
    Path here =
        target.startsWith(rootInJob)
            ? context.pathOf(folder.place()).resolve(rootInJob.relativize(target))
            : target;
    Path home = requireNonNull(link.getParent());
    return FileNames.name(
        home.toAbsolutePath().normalize().relativize(here.toAbsolutePath().normalize()));
  }

  /**
   * Whether the file belongs to an input. If inputs and outputs are nested, the inner one decides:
   * a file of the input {@code /results/start} is not the job's own work, although it lies in the
   * output {@code /results}.
   */
  private boolean isInput(Path file) {
    return context.plan().inputs().stream()
        .map(input -> context.pathOf(input.place()))
        .filter(
            input ->
                context.plan().outputs().stream()
                    .map(output -> context.pathOf(output.place()))
                    .noneMatch(output -> output.startsWith(input) && file.startsWith(output)))
        .anyMatch(file::startsWith);
  }
}
