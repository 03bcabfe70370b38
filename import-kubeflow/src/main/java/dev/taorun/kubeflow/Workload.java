package dev.taorun.kubeflow;

import static java.util.stream.Collectors.joining;

import dev.taorun.JobFile;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The one object of a file that is imported. */
record Workload(Field manifest) {
  private static final String KINDS = "PyTorchJob, MPIJob, TFJob or Job";
  private static final List<String> SET_BY_CLUSTER =
      List.of(
          "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink");

  /** Finds the job among a file's documents, and notes every other object. */
  static Workload choose(List<Value> documents, Optional<String> name, Report report) {
    List<Workload> objects =
        documents.stream()
            .filter(document -> !document.isNull())
            .flatMap(Workload::unlisted)
            .map(object -> new Workload(Field.root(object, report)))
            .toList();
    if (!objects.stream().allMatch(Workload::hasKind)) {
      throw report.fatal("", "holds a document with no 'kind', so it is not a Kubernetes manifest");
    }
    List<Workload> jobs =
        objects.stream()
            .filter(object -> object.kind().matches("(PyTorch|MPI|TF|)Job"))
            .filter(job -> name.map(job.name()::equals).orElse(true))
            .toList();
    if (jobs.isEmpty()) {
      String wanted = KINDS + name.map(given -> " named " + given).orElse("");
      throw report.fatal("", "has no %s to import; it holds %s".formatted(wanted, titles(objects)));
    }
    if (jobs.size() > 1) {
      throw report.fatal(
          "",
          "holds several jobs (%s); choose one with --name, or split the file"
              .formatted(titles(jobs)));
    }
    objects.stream()
        .filter(object -> !jobs.contains(object))
        .forEach(
            other ->
                report.note(
                    other.title(), "not imported; if the job needs it, apply it with kubectl"));
    return jobs.get(0);
  }

  private static Stream<Value> unlisted(Value document) {
    if (document instanceof Value.Mapping object
        && object.get("kind").orElse(null) instanceof Value.Scalar kind
        && kind.text().endsWith("List")
        && object.get("items").orElse(null) instanceof Value.Sequence list) {
      return list.items().stream();
    }
    return Stream.of(document);
  }

  private static String titles(List<Workload> objects) {
    return objects.isEmpty()
        ? "nothing"
        : objects.stream().map(Workload::title).collect(joining(", "));
  }

  JobFile convert() {
    JobDraft job = new JobDraft();
    carryMetadata(job);
    Field spec = manifest.get("spec");
    switch (manifest.get("kind").requiredText()) {
      case "PyTorchJob" -> {
        requireVersion("kubeflow.org/v1");
        new PyTorchJob(spec, job).convert();
      }
      case "TFJob" -> {
        requireVersion("kubeflow.org/v1");
        new TensorFlowJob(spec, job).convert();
      }
      case "MPIJob" -> {
        String version = requireVersion("kubeflow.org/v1", "kubeflow.org/v2beta1");
        new MpiJob(spec, version.endsWith("/v1"), job).convert();
      }
      default -> {
        requireVersion("batch/v1");
        new BatchJob(spec, job).convert();
      }
    }
    LostFacilities.refuseHostNames(spec, name());
    manifest.get("status").drop("the cluster set it");
    manifest.drop("a job file has nothing like it");
    return job.toFile();
  }

  private void carryMetadata(JobDraft job) {
    Field metadata = manifest.get("metadata");
    metadata
        .get("generateName")
        .text()
        .ifPresent(start -> job.set(JobKey.NAME, start.replaceFirst("-$", "")));
    job.copy(JobKey.NAME, metadata.get("name"));
    job.copy(JobKey.NAMESPACE, metadata.get("namespace"));
    Labels.carry(metadata.get("labels"), job);
    if (job.has(JobKey.LABELS)) {
      metadata.get("labels").note("the pods get these labels too");
    }
    metadata
        .get("annotations")
        .entries()
        .forEach(annotation -> annotation.drop("only the pods can have annotations"));
    SET_BY_CLUSTER.forEach(key -> metadata.get(key).drop("the cluster set it"));
  }

  private String requireVersion(String... known) {
    Field field = manifest.get("apiVersion");
    String version = field.requiredText();
    if (!List.of(known).contains(version)) {
      throw field.fatal(
          "a %s can be imported only from %s".formatted(kind(), String.join(" or ", known)));
    }
    return version;
  }

  private boolean hasKind() {
    return manifest.isMapping() && !kind().isEmpty();
  }

  private String kind() {
    return manifest.get("kind").peek();
  }

  private String name() {
    return manifest.get("metadata").get("name").peek();
  }

  private String title() {
    return (kind() + " " + name()).strip();
  }
}
