package dev.taorun.http.internal;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Json;
import dev.taorun.model.Value;
import dev.taorun.workflow.Group;
import dev.taorun.workflow.Workflows;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;

/** Answers the routes of jobs for a sweep or a pipeline. */
@Singleton
final class GroupReplies {
  private final GroupDrivers drivers;

  @Inject
  GroupReplies(GroupDrivers drivers) {
    this.drivers = drivers;
  }

  void submit(Call call, JobFile file) {
    Workflows workflows = call.workflows();
    if (call.isDryRun()) {
      call.json(
          Json.write(
              new Value.Sequence(
                  workflows.dryRun(file).values().stream()
                      .flatMap(plan -> plan.resources().stream())
                      .toList())));
      return;
    }
    String key = call.context().header("Idempotency-Key");
    start(call, key == null ? workflows.submit(file) : workflows.submit(file, key));
  }

  /**
   * The group's secrets are gone once it has ended, so those among the changes serve to read it
   * too.
   */
  void resume(Call call, JobFile changes) {
    if (call.isDryRun()) {
      throw new InvalidInputException("dry_run", "does not work with the resume of a group");
    }
    Map<String, String> secrets = new HashMap<>();
    changes
        .section("secrets")
        .keys()
        .entries()
        .forEach(
            (name, value) -> {
              if (value instanceof Value.Scalar secret) {
                secrets.put(name, secret.text());
              }
            });
    Group group = new Workflows(call.taorunWith(secrets)).find(call.jobId()).orElseThrow();
    start(call, group.resume(file -> file.with(changes)));
  }

  private void start(Call call, Group group) {
    call.created(group.id());
    String status = group.status().toJson();
    drivers.drive(call.caller(), group.id());
    call.context().status(HttpStatus.CREATED).header("Location", "/v1/jobs/" + group.id());
    call.json(status);
  }
}
