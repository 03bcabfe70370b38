package dev.taorun.cli;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.workflow.GroupStatus;
import dev.taorun.workflow.MemberStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Shows a group on standard error: as a live table on a terminal, and otherwise as a line for each
 * member that changes its status.
 */
final class GroupTicker implements Consumer<GroupStatus> {
  private static final int MAX_ROWS = 18;

  private final Terminal terminal;
  private final Map<JobId, String> told = new HashMap<>();

  GroupTicker(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void accept(GroupStatus status) {
    if (terminal.showsProgress()) {
      terminal.repaint(
          Stream.concat(
                  Stream.of(status.toString()),
                  GroupTables.members(mostTelling(status.members())).lines())
              .toList());
      return;
    }
    for (MemberStatus member : status.members()) {
      String news =
          member.state() + (member.state() == JobState.RUNNING ? "" : ": " + member.message());
      if (!news.equals(told.put(member.jobId(), news))) {
        terminal.note(member.jobId() + " " + news);
      }
    }
  }

  void clear() {
    if (terminal.showsProgress()) {
      terminal.repaint(List.of());
    }
  }

  /**
   * A table that is taller than the screen cannot be redrawn. Those that have not ended are kept
   * first, and then the best.
   */
  private static List<MemberStatus> mostTelling(List<MemberStatus> members) {
    Set<MemberStatus> kept =
        members.stream()
            .sorted(comparing(member -> member.state().hasEnded()))
            .limit(MAX_ROWS)
            .collect(toSet());
    return members.stream().filter(kept::contains).toList();
  }
}
