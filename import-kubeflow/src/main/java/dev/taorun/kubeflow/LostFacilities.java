package dev.taorun.kubeflow;

import java.util.Set;
import java.util.regex.Pattern;

/** Refuses a manifest that counts on something which only its operator provides. */
final class LostFacilities {
  private static final Set<String> PROGRAM_TEXT = Set.of("command", "args", "value");

  private LostFacilities() {}

  /** Refuses each command, argument and variable's value within {@code scope} that has a match. */
  static void refuseMentions(Field scope, String regex, String reasonAndFix) {
    Pattern pattern = Pattern.compile(regex);
    scope
        .tree()
        .filter(field -> PROGRAM_TEXT.contains(field.key()) && pattern.matcher(field.peek()).find())
        .forEach(field -> field.refuse(reasonAndFix));
  }

  static void refuseHostNames(Field spec, String jobName) {
    // The job's name may itself come from a variable, as in ${JOB}-master-0.
    String start = jobName.isEmpty() ? "[)}]" : "([)}]|(?<![\\w-])" + Pattern.quote(jobName) + ")";
    refuseMentions(
        spec,
        start + "-(master|worker|chief)-[\\d$]",
        "names a pod of the operator's, but taorun's pods are named after the job's id. Use $MASTER_ADDR, $TF_CONFIG or $TAORUN_HOSTFILE");
  }

  static void refuseOperatorLabels(Pod pod) {
    pod.spec()
        .tree()
        .filter(field -> (field.key() + field.peek()).contains("training.kubeflow.org/"))
        .forEach(
            field ->
                field.refuse(
                    "needs a label that only the operator sets. Use $TAORUN_RANK, $TAO_JOB_ID, or a label of your own"));
  }
}
