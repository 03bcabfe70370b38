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
      call.print(call.taorun().action(name), Json::action, Tables::action);
    } else {
      call.print(actions, Json::actions, Tables::actions);
    }
    return ExitCodes.SUCCESS;
  }

  private boolean isAskedFor(ActionInfo action) {
    return name.isEmpty()
        || action.name().startsWith(name + "/")
        || action.skill().filter(name::equals).isPresent();
  }
}
