package dev.taorun.kubeflow;

import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Carries over a container's variables, and knows what a reference to one of them means. */
final class Environment {
  private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern SERVICE_LINK = Pattern.compile("[A-Z0-9_]+_SERVICE_(HOST|PORT\\w*)");
  private static final int MAX_VALUE_LENGTH = 128 * 1024;

  private final OperatorVariables operator;
  private final JobDraft job;

  /** Whether {@code envFrom} adds variables whose names only the cluster knows. */
  private final boolean open;

  private final Map<String, String> constants = new HashMap<>();

  /** The variables whose values only the pod knows. */
  private final Set<String> deferred = new HashSet<>();

  private final List<String> exports = new ArrayList<>();

  private Environment(OperatorVariables operator, boolean open, JobDraft job) {
    this.operator = operator;
    this.open = open;
    this.job = job;
  }

  static Environment carry(Pod pod, OperatorVariables operator, JobDraft job) {
    return carry(pod.variables(), pod, operator, job);
  }

  static Environment carry(
      List<Field> variables, Pod pod, OperatorVariables operator, JobDraft job) {
    Environment environment =
        new Environment(operator, pod.container().get("envFrom").isPresent(), job);
    variables.forEach(environment::define);
    return environment;
  }

  /** The lines of bash that must come before the command. */
  List<String> exports() {
    return Stream.concat(operator.exports().stream(), exports.stream()).toList();
  }

  /**
   * Reads one word of the command. A reference stays one where bash can follow it, so that a secret
   * is not copied, and a later change of the variable reaches the command.
   */
  Template word(Field word) {
    return Template.parse(word.text().orElse(""), name -> inCommand(name, word));
  }

  private Optional<Template.Part> inCommand(String name, Field word) {
    if (!SHELL_NAME.matcher(name).matches()) {
      if (deferred.contains(name)) {
        word.refuse(
            "refers to a variable whose name bash cannot read; use only letters, digits and _ in it");
      }
      return Optional.ofNullable(constants.get(name)).map(Template.Literal::new);
    }
    return constants.containsKey(name) || operator.provided().contains(name)
        ? Optional.of(new Template.Reference(name, true))
        : inPod(name, word);
  }

  /** A value sees only earlier variables, and so none of the operator's, which came last. */
  private Optional<Template.Part> inValue(String name, Field value) {
    String constant = constants.get(name);
    return constant == null ? inPod(name, value) : Optional.of(new Template.Literal(constant));
  }

  private Optional<Template.Part> inPod(String name, Field user) {
    if (deferred.contains(name)) {
      return Optional.of(new Template.Reference(name, true));
    }
    if (open && SHELL_NAME.matcher(name).matches()) {
      return Optional.of(new Template.Reference(name, false));
    }
    if (SERVICE_LINK.matcher(name).matches()) {
      user.refuse(
          "refers to a Service's variable, which taorun's pods lack; use the Service's DNS name");
    }
    return Optional.empty();
  }

  private void define(Field variable) {
    String name = variable.get("name").requiredText();
    if (deferred.contains(name)) {
      refuseTwice(variable, name);
    } else if (variable.get("valueFrom").isPresent()) {
      defer(variable, name, "valueFrom", variable.get("valueFrom").verbatim());
    } else {
      Field field = variable.get("value");
      Template value = Template.parse(field.text().orElse(""), other -> inValue(other, field));
      if (value.literalLength() > MAX_VALUE_LENGTH) {
        throw field.fatal("is over Linux's limit of 128 KiB for a variable");
      }
      value
          .constant()
          .ifPresentOrElse(
              text -> fix(variable, name, text),
              () -> defer(variable, name, "value", Value.of(value.forKubernetes())));
    }
  }

  private void fix(Field variable, String name, String text) {
    constants.put(name, text);
    if (operator.provided().contains(name)) {
      variable.note("not carried over; the operator overrode " + name + ", and so does taorun");
    } else if (operator.reserved().contains(name)) {
      exports.add("export " + name + "=" + Bash.quote(text));
      variable.note(
          "the command now sets " + name + ". Without that line it would follow the job's size");
    } else if (SHELL_NAME.matcher(name).matches()) {
      job.put(JobKey.ENV_VARS, name, text);
    } else {
      patch(name, "value", Value.of(text.replace("$", "$$")));
    }
  }

  private void defer(Field variable, String name, String key, Value source) {
    if (constants.containsKey(name)) {
      refuseTwice(variable, name);
    }
    deferred.add(name);
    if (operator.provided().contains(name) || operator.reserved().contains(name)) {
      variable.refuse("taorun sets " + name + " itself; remove it, or rename it");
    }
    patch(name, key, source);
  }

  /** A patch merges variables by name, so it cannot keep two definitions in their order. */
  private static void refuseTwice(Field variable, String name) {
    variable.refuse(name + " is defined twice; keep one of them");
  }

  private void patch(String name, String key, Value source) {
    job.patch()
        .addToContainer("env", Value.emptyMapping().with("name", Value.of(name)).with(key, source));
  }
}
