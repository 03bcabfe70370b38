package dev.taorun.internal.launch;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.JobPath;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.internal.tao.Action;
import dev.taorun.internal.tao.Route;
import dev.taorun.internal.tao.SpecOutputs;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.internal.wrapper.Products;
import dev.taorun.model.Location;
import dev.taorun.model.Output;
import dev.taorun.model.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives each output of an action its place in the scratch folder, and points the spec there. */
record OutputStaging(Draft draft, Stores stores, List<SpecOutputs.Routed> routes) {
  private static final String OWN_FOLDER = "outputs";

  /** A path as the command knows it, and its place in the scratch folder. */
  private record Spot(String path, String place) {
    Spot resolve(String name) {
      return new Spot(path + "/" + name, place + "/" + name);
    }
  }

  Value.Mapping rewrite(Value.Mapping spec) {
    Value.Mapping local = spec;
    for (SpecOutputs.Routed routed : routes) {
      Route route = routed.route();
      // Without a container an absolute path lies in the working folder, like the job's own.
      boolean moved =
          route instanceof Route.Own
              || route instanceof Route.Subfolder
              || (route instanceof Route.AtPath && !draft.isolatesRanks());
      Optional<Spot> spot = spotOf(route).filter(unused -> moved);
      if (spot.isPresent()) {
        local = SpecTree.set(local, routed.output().key(), Value.of(spot.get().path()));
      }
    }
    return local;
  }

  List<RunnerPlan.Upload> uploads() {
    List<RunnerPlan.Upload> uploads = new ArrayList<>();
    for (SpecOutputs.Routed routed : routes) {
      if (routed.route() instanceof Route.Own own) {
        uploads.add(upload(routed.output(), own));
      }
    }
    loneProduct().map(product -> folderUpload(besideName(product))).ifPresent(uploads::add);
    return uploads;
  }

  /** The folders in which the action's checkpoints may lie. */
  List<ActionPlan.Folder> folders() {
    Stream<Spot> spots =
        routes.isEmpty()
            ? draft.job().outputs().stream()
                .map(Output::path)
                .filter(JobPath::looksLikeFolder)
                .map(this::spotAt)
            : routes.stream()
                .filter(routed -> routed.output().isFolder())
                .flatMap(routed -> spotOf(routed.route()).stream());
    return spots.distinct().map(spot -> new ActionPlan.Folder(spot.path(), spot.place())).toList();
  }

  /** The places of the files that the action exists to write, as far as they are known. */
  List<String> productPlaces() {
    return productFiles()
        .filter(routed -> !(routed.route() instanceof Route.Within))
        .flatMap(routed -> spotOf(routed.route()).stream())
        .map(Spot::place)
        .toList();
  }

  Products products() {
    List<Products.File> files = productFiles().flatMap(routed -> fileOf(routed).stream()).toList();
    // If the job has its own command, that may only inspect the spec or the inputs, so it need not
    // write to any folder.
    boolean mustFillFolder =
        productFiles().findAny().isEmpty()
            && draft.submitted().command().isEmpty()
            && routes.stream().noneMatch(routed -> routed.route() instanceof Route.Unknown);
    List<Products.Folder> folders =
        routes.stream()
            .filter(routed -> mustFillFolder && routed.output().isFolder())
            .flatMap(
                routed ->
                    spotOf(routed.route()).stream()
                        .map(spot -> new Products.Folder(routed.output().key(), spot.path())))
            .toList();
    return new Products(files, folders, loneProduct().map(this::besideOf));
  }

  private Stream<SpecOutputs.Routed> productFiles() {
    return routes.stream()
        .filter(routed -> !routed.output().isFolder())
        .filter(routed -> routed.output().role() == Action.Output.Role.PRODUCT);
  }

  private Optional<Products.File> fileOf(SpecOutputs.Routed routed) {
    String key = routed.output().key();
    if (routed.route() instanceof Route.Within within) {
      return spotOf(within)
          .filter(unused -> !within.name().contains("${"))
          .map(owner -> new Products.File(key, owner.resolve(within.name()).path(), true));
    }
    return spotOf(routed.route()).map(spot -> new Products.File(key, spot.path(), false));
  }

  /**
   * Finds the first product that lies in no output folder, so that files written beside it would
   * not be stored.
   */
  private Optional<SpecOutputs.Routed> loneProduct() {
    return productFiles()
        .filter(
            routed ->
                routed.route() instanceof Route.Own
                    || (routed.route() instanceof Route.AtPath at && !isInFolder(at.path())))
        .findFirst();
  }

  private boolean isInFolder(String path) {
    return draft.job().outputs().stream()
        .filter(output -> JobPath.looksLikeFolder(output.path()))
        .anyMatch(output -> JobPath.isWithin(spotAt(path).place(), spotAt(output.path()).place()));
  }

  private Products.Beside besideOf(SpecOutputs.Routed product) {
    Stream<String> outputs =
        Stream.concat(
            uploads().stream().map(RunnerPlan.Upload::path),
            draft.job().outputs().stream().map(output -> spotAt(output.path()).path()));
    return new Products.Beside(
        fileOf(product).orElseThrow(),
        product.route() instanceof Route.Own,
        ownSpot(besideName(product)).path(),
        outputs.toList());
  }

  /**
   * Names the folder for the files written beside a product. It uses the product's key, with a
   * suffix if an output of the job already has that name.
   */
  private String besideName(SpecOutputs.Routed product) {
    String name = SpecOutputs.storedNameOf(product.output().key());
    return hasOutputNamed(name) ? name + "_files" : name;
  }

  private RunnerPlan.Upload upload(Action.Output output, Route.Own route) {
    if (hasOutputNamed(route.name())) {
      throw new InvalidInputException(
          "outputs",
          "the name '%s' is that of the action's output %s; rename yours"
              .formatted(route.name(), output.key()));
    }
    Optional<Location> uri =
        route
            .uri()
            .map(text -> SpecStaging.requireUsable(output.key(), text, stores))
            .map(
                found ->
                    !output.isFolder() && found.isFolder() ? found.resolve(route.name()) : found);
    Spot spot = ownSpot(route.name());
    return new RunnerPlan.Upload(
        spot.path(), spot.place(), new StoredOutput(route.name(), uri), output.isFolder());
  }

  private RunnerPlan.Upload folderUpload(String name) {
    Spot spot = ownSpot(name);
    return new RunnerPlan.Upload(
        spot.path(), spot.place(), new StoredOutput(name, Optional.empty()), true);
  }

  private boolean hasOutputNamed(String name) {
    return draft.job().outputs().stream()
        .anyMatch(own -> new JobPath(own.path()).baseName().equals(name));
  }

  /**
   * Finds where a route leads. For {@link Route.Within}, it returns the spot of the enclosing
   * output.
   */
  private Optional<Spot> spotOf(Route route) {
    if (route instanceof Route.Own own) {
      return Optional.of(ownSpot(own.name()));
    }
    if (route instanceof Route.AtPath at) {
      return Optional.of(spotAt(at.path()));
    }
    if (route instanceof Route.Subfolder subfolder) {
      return spotOf(subfolder.owner()).map(owner -> owner.resolve(subfolder.name()));
    }
    return route instanceof Route.Within within ? spotOf(within.owner()) : Optional.empty();
  }

  private Spot ownSpot(String name) {
    return inScratch(OWN_FOLDER + "/" + name);
  }

  private Spot spotAt(String text) {
    JobPath path;
    try {
      path = new JobPath(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException("spec", "the output " + e.getMessage());
    }
    boolean containers = draft.isolatesRanks();
    return path.isAbsoluteIn(containers)
        ? new Spot("/" + path.relative(), path.placeIn(containers))
        : inScratch(path.placeIn(containers));
  }

  private Spot inScratch(String place) {
    return new Spot(draft.placement().scratchDirectory() + "/" + place, place);
  }
}
