package dev.taorun.it.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An action as a skill bank's own files describe it, read without the product's code.
 *
 * @param skill the skill's folder
 * @param verb its name within the skill, such as {@code deploy/evaluate}
 * @param declaration its entry under {@code actions}
 * @param params its entry under {@code spec_params}
 */
public record BankAction(Path skill, String verb, JsonNode declaration, JsonNode params) {
  public static List<BankAction> allIn(Path bank) throws IOException {
    List<BankAction> actions = new ArrayList<>();
    try (Stream<Path> files = Files.walk(bank)) {
      for (Path file : files.filter(BankAction::isSkillInfo).sorted().toList()) {
        JsonNode info = new YAMLMapper().readTree(file.toFile());
        String prefix = file.endsWith("skill_info.yaml") ? "" : "deploy/";
        for (Map.Entry<String, JsonNode> action : info.path("actions").properties()) {
          if (action.getValue().has("command")) {
            actions.add(
                new BankAction(
                    file.getParent().getParent(),
                    prefix + action.getKey(),
                    action.getValue(),
                    info.path("spec_params").path(action.getKey())));
          }
        }
      }
    }
    return actions;
  }

  private static boolean isSkillInfo(Path file) {
    return file.toString().endsWith("skill_info.yaml");
  }

  /** Its name with the skill's in front. */
  public String name() {
    return skill.getFileName() + "/" + verb;
  }

  /** The keys under {@code spec_params} whose resolver matches. */
  public List<String> keysResolvedBy(String pattern) {
    return keysOf(params, resolver -> resolver.asText().matches(pattern));
  }

  /** The keys of its {@code inputs} or {@code outputs} that pass the test. */
  public List<String> declared(String kind, Predicate<JsonNode> test) {
    return keysOf(declaration.path(kind), test);
  }

  private static List<String> keysOf(JsonNode map, Predicate<JsonNode> test) {
    return map.properties().stream()
        .filter(entry -> test.test(entry.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public String toString() {
    return name();
  }
}
