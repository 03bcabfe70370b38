package dev.taorun.internal.groups;

import dev.taorun.Deletion;
import dev.taorun.internal.tracking.JobRemoval;
import dev.taorun.model.JobId;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes an ended group with its members. */
public record GroupRemoval(
    StoredGroup group,
    JobStatus status,
    List<Deletion> members,
    Optional<List<StoredObject>> ownObjects)
    implements Deletion {
  public static GroupRemoval plan(
      StoredGroup group, JobStatus status, List<JobId> members, boolean withResults) {
    List<Deletion> removals =
        members.stream()
            .filter(new GroupMembers(group)::locate)
            .<Deletion>map(id -> JobRemoval.plan(group.jobs().find(id), withResults))
            .toList();
    return new GroupRemoval(
        group,
        status,
        removals,
        Optional.of(group.record().folder())
            .filter(unused -> withResults)
            .map(folder -> group.stores().list(folder.resolve(".taorun/"))));
  }

  @Override
  public Optional<Location> folder() {
    return ownObjects.map(unused -> group.record().folder());
  }

  @Override
  public long files() {
    return ownObjects.map(List::size).orElse(0) + members.stream().mapToLong(Deletion::files).sum();
  }

  @Override
  public long bytes() {
    return ownObjects.stream().flatMap(List::stream).mapToLong(StoredObject::size).sum()
        + members.stream().mapToLong(Deletion::bytes).sum();
  }

  @Override
  public List<Location> kept() {
    return Stream.concat(
            Stream.of(group.record().folder()).filter(unused -> ownObjects.isEmpty()),
            members.stream().flatMap(member -> member.kept().stream()))
        .toList();
  }

  @Override
  public void carryOut() {
    members.forEach(Deletion::carryOut);
    ownObjects.stream()
        .flatMap(List::stream)
        .map(StoredObject::location)
        .filter(file -> !file.path().contains("/../"))
        .forEach(file -> group.stores().of(file).delete(file));
    group.withdrawSecrets();
    group.jobs().history().forget(group.record().id());
    group.jobs().history().groups().forget(group.record().id());
  }
}
