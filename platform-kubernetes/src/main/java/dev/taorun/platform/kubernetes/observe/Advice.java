package dev.taorun.platform.kubernetes.observe;

import dev.taorun.model.Reason;
import java.util.List;
import java.util.regex.Pattern;

/** Adds a suggested fix to the reason that Kubernetes gives for a wait. */
public final class Advice {
  public static final String NGC_RECIPE =
      "For nvcr.io the user name is the literal $oauthtoken: kubectl create secret docker-registry ngc-pull-secret"
          + " --docker-server=nvcr.io --docker-username='$oauthtoken' --docker-password=\"$NGC_KEY\", then set image_pull_secret: ngc-pull-secret";

  private record Rule(String pattern, String advice) {}

  /** The first rule that matches is used. */
  private static final List<Rule> RULES =
      List.of(
          new Rule(
              "short[- ]name",
              "This cluster needs an image's registry in its name, as in docker.io/pytorch/pytorch"),
          new Rule("^(ErrImagePull|ImagePullBackOff).*nvcr\\.io", NGC_RECIPE),
          new Rule(
              "^(ErrImagePull|ImagePullBackOff|InvalidImageName)",
              "Check the image's name and tag, and for a private registry set image_pull_secret"),
          new Rule(
              "PersistentVolumeClaim|persistentvolumeclaim",
              "A volume's claim must exist and be bound; check its storage class"),
          new Rule(
              "Insufficient (nvidia\\.com/mig-|\\S+/\\S*gpu)",
              "The job starts when enough GPUs are free"),
          new Rule("Insufficient", "Wait, or ask for less cpu, memory or disk"),
          new Rule("affinity/selector", "No usable node has the labels in node_selector"),
          new Rule("exceeded quota", "The namespace's quota is used up: wait, or ask for less"),
          new Rule("must specify", "The namespace's quota wants the job to set cpu and memory"),
          new Rule(
              "usage per (Container|Pod)|limit to request ratio",
              "The namespace's LimitRange refuses the pod: set cpu, memory and disk within it"),
          new Rule(
              "security context constraint",
              "OpenShift refuses the pod: leave out run_as_user and host_path volumes, or use a service_account that may have them"),
          new Rule(
              "(secret|configmap|serviceaccount) \".*\" not found",
              "Create it in the job's namespace"),
          new Rule("^FailedCreate", "The cluster's admission rules refuse the pod"));

  private Advice() {}

  static Reason added(Reason reason) {
    // Drop the scheduler's remarks on preemption, which only repeat the first half of its message.
    String message =
        reason
            .message()
            .replaceFirst("(?s)\\.? ?(no new claims to deallocate, )?preemption: .*", "")
            .replaceFirst("\\.$", "");
    return RULES.stream()
        .filter(
            rule ->
                Pattern.compile(rule.pattern(), Pattern.DOTALL).matcher(reason.toString()).find())
        .findFirst()
        .map(rule -> new Reason(reason.code(), message + ". " + rule.advice()))
        .orElse(new Reason(reason.code(), message));
  }
}
