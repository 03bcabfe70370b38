package dev.taorun.cli;

import static java.util.stream.Collectors.joining;

import dev.taorun.DryRun;
import dev.taorun.Json;
import dev.taorun.model.Value;
import dev.taorun.workflow.GroupStatus;
import dev.taorun.workflow.MemberStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes sweeps and pipelines. */
final class GroupTables {
  private GroupTables() {}

  static String status(GroupStatus status) {
    return Tables.status(status.summary()) + "\n\n" + members(status.members());
  }

  static String members(List<MemberStatus> members) {
    List<String> keys =
        members.stream()
            .flatMap(member -> member.parameters().stream())
            .flatMap(values -> values.entries().keySet().stream())
            .distinct()
            .toList();
    List<String> header = new ArrayList<>(List.of("ID", "STATUS"));
    header.addAll(keys.isEmpty() ? List.of() : List.of("VALUE"));
    header.addAll(keys);
    header.add("MESSAGE");
    return Tables.align(
        Stream.concat(Stream.of(header), members.stream().map(member -> row(member, keys)))
            .toList());
  }

  private static List<String> row(MemberStatus member, List<String> keys) {
    List<String> row = new ArrayList<>(List.of(member.jobId().value(), member.state().toString()));
    row.addAll(keys.isEmpty() ? List.of() : List.of(Tables.figure(member.value().orElse(null))));
    keys.forEach(
        key ->
            row.add(
                member
                    .parameters()
                    .flatMap(values -> values.get(key))
                    .map(GroupTables::onOneLine)
                    .orElse("-")));
    row.add(Tables.shorten(member.message()));
    return row;
  }

  private static String onOneLine(Value value) {
    return Tables.shorten(
        value instanceof Value.Scalar scalar
            ? scalar.text()
            : Json.write(value).replaceAll("\n *", ""));
  }

  static String plansAsYaml(Map<String, DryRun> plans, boolean summary) {
    return plans.entrySet().stream()
        .map(
            step ->
                "# "
                    + (step.getKey().isEmpty() ? "One trial" : "Step " + step.getKey())
                    + "\n"
                    + (summary ? step.getValue().summaryYaml() : step.getValue().toYaml()))
        .collect(joining("---\n"))
        .stripTrailing();
  }

  /** One list, with the resources or the summary of each step. */
  static String plansAsJson(Map<String, DryRun> plans, boolean summary) {
    return Json.write(
        new Value.Sequence(
            plans.values().stream()
                .flatMap(
                    plan ->
                        summary
                            ? Stream.of(Json.parse(plan.summaryJson()))
                            : plan.resources().stream())
                .toList()));
  }
}
