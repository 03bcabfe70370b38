package dev.taorun.kubeflow;

import java.util.Locale;

/** The keys that an import writes, in the order in which a reader expects them. */
enum JobKey {
  NAME(""),
  NAMESPACE(""),
  IMAGE(""),
  COMMAND(""),
  LAUNCHER(""),
  NUM_NODES(""),
  MIN_NODES(""),
  GPU_COUNT(""),
  CPU(""),
  MEMORY(""),
  DISK(""),
  SHM_SIZE(""),
  TIMEOUT(""),
  ENV_VARS(""),
  LABELS(""),
  NODE_SELECTOR(""),
  IMAGE_PULL_SECRET(""),
  SLOTS("options.mpi."),
  QUEUE("options.kubernetes."),
  GANG("options.kubernetes."),
  PRIORITY_CLASS("options.kubernetes."),
  RUNTIME_CLASS("options.kubernetes."),
  SERVICE_ACCOUNT("options.kubernetes."),
  GRACE_PERIOD("options.kubernetes."),
  TTL("options.kubernetes."),
  GPU_RESOURCE("options.kubernetes."),
  RESOURCES("options.kubernetes."),
  VOLUMES("options.kubernetes."),
  TOLERATIONS("options.kubernetes."),
  ANNOTATIONS("options.kubernetes."),
  POD_PATCH("options.kubernetes.");

  private final String block;

  JobKey(String block) {
    this.block = block;
  }

  String dotted() {
    return block + name().toLowerCase(Locale.ROOT);
  }
}
