package dev.taorun.internal.tao;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.model.ActionInfo;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The bank's actions, as users see them. */
public final class ActionCatalog {
  private ActionCatalog() {}

  public static List<ActionInfo> all(Settings settings) {
    SkillBank bank = SkillBank.open(settings.environment(), "actions");
    return describe(bank, bank.actions(settings.notices()).values());
  }

  public static ActionInfo find(String name, Settings settings) {
    SkillBank bank = SkillBank.open(settings.environment(), "actions");
    return describe(bank, List.of(bank.action(name, settings.notices()))).get(0);
  }

  public static List<ActionInfo> describe(SkillBank bank, Collection<Action> actions) {
    Map<String, String> resolvedImages = new HashMap<>();
    return actions.stream().map(action -> describe(action, bank, resolvedImages)).toList();
  }

  private static ActionInfo describe(
      Action action, SkillBank bank, Map<String, String> resolvedImages) {
    ActionInfo.Builder info =
        ActionInfo.builder(action.name(), action.command())
            .skill(action.skill())
            .shorthands(action.shorthands());
    action
        .image()
        .map(image -> resolvedImages.computeIfAbsent(image, key -> imageOrKey(bank, key)))
        .ifPresent(info::image);
    for (Action.Input input : action.inputs()) {
      if (input.required()) {
        info.requiredInput(input.key());
      } else {
        info.optionalInput(input.key());
      }
    }
    action.outputs().forEach(output -> info.output(output.key()));
    action.fromParent().keySet().forEach(info::fromParent);
    action.credentials().forEach(info::credential);
    return info.build();
  }

  /**
   * Falls back to the key, so that one image key missing from versions.yaml does not fail the whole
   * listing.
   */
  private static String imageOrKey(SkillBank bank, String key) {
    try {
      return bank.image(key);
    } catch (InvalidInputException e) {
      return key;
    }
  }
}
