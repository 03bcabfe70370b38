package dev.taorun.cli;

import dev.taorun.Json;
import dev.taorun.model.ActionInfo;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "List the actions of TAO's skill bank, or show one.")
final class ActionsCommand implements Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "An action, such as dino/train; or a model or a skill, such as dino.")
  String name = "";

  @Override
  public int run(Invocation call) {
    List<ActionInfo> actions = call.taorun().actions().stream().filter(this::isAskedFor).toList();
    if (actions.isEmpty() && !name.isEmpty()) {
      ActionInfo action = call.taorun().action(name);
      call.terminal().print(call.wantsJson() ? Json.action(action) : Tables.action(action));
    } else {
      call.terminal()
          .print(
              call.wantsJson()
                  ? Json.actions(actions)
                  : Tables.table(
                      List.of("NAME", "IMAGE", "SKILL"),
                      actions,
                      action ->
                          List.of(
                              action.name(),
                              action.image().orElse("-"),
                              action.skill().orElse("-"))));
    }
    return ExitCodes.SUCCESS;
  }

  private boolean isAskedFor(ActionInfo action) {
    return name.isEmpty()
        || action.name().startsWith(name + "/")
        || action.skill().filter(name::equals).isPresent();
  }
}
