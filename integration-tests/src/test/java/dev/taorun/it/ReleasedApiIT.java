package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Maven;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Release;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiHasAccessModifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the exported classes to those of the release that {@code config/released-commit} names. */
class ReleasedApiIT {
  private static final List<String> EXPORTING_MODULES = List.of("core", "http", "testkit");
  private static final Pattern EXPORTED =
      Pattern.compile("dev\\.taorun(\\.(model|spi|http|testkit))?\\.[^.]+");

  @TempDir Path folder;

  @Test
  void nothingThatWasReleasedIsBroken() throws IOException {
    Release release = Release.latest();

    assertThat(breaksSince(release))
        .as("changes that break programs written against %s", release.commit())
        .isEmpty();
  }

  @Tag("slow")
  @Test
  void aRemovedMethodIsABreakAndAnAddedOrInternalOneIsNone() throws IOException {
    Path repository = Product.repositoryIn(folder.resolve("repository"));
    Path sources = repository.resolve("core/src/main/java/dev/taorun");
    addMember(sources.resolve("model/JobId.java"), "public void removedSince() {}");
    addMember(sources.resolve("internal/history/History.java"), "public void internal() {}");
    // After this renaming, today's build has both lost and gained a default method.
    Child.run(
            "sh",
            "-c",
            "find \"$1\" -name '*.java' -exec sed -i 's/remoteUse/renamedSince/' {} +",
            "-",
            repository.toString())
        .ok();
    Product.commitAll(repository);

    assertThat(
            breaksSince(
                Release.build(repository, "HEAD", folder.resolve("baseline"), EXPORTING_MODULES)))
        .containsExactlyInAnyOrder(
            "dev.taorun.model.JobId.removedSince: METHOD_REMOVED",
            "dev.taorun.spi.StorageBackend.renamedSince: METHOD_REMOVED");
  }

  private static void addMember(Path source, String member) throws IOException {
    Files.writeString(source, Files.readString(source).replaceFirst("}\\s*\\z", member + "}"));
  }

  private static List<String> breaksSince(Release release) throws IOException {
    Options options = Options.newDefault();
    options.setIgnoreMissingClasses(true);
    options.setAccessModifier(AccessModifier.PROTECTED);
    return new JarArchiveComparator(JarArchiveComparatorOptions.of(options))
        .compare(jarsOf(release.project()), jarsOf(Product.PROJECT)).stream()
            .filter(type -> EXPORTED.matcher(type.getFullyQualifiedName()).matches())
            .filter(type -> !type.isBinaryCompatible() || !type.isSourceCompatible())
            .flatMap(ReleasedApiIT::describe)
            .toList();
  }

  private static Stream<String> describe(JApiClass type) {
    String name = type.getFullyQualifiedName();
    List<String> members =
        Stream.of(
                type.getMethods().stream()
                    .filter(ReleasedApiIT::wasVisible)
                    .flatMap(method -> breaks(name + "." + method.getName(), method)),
                type.getConstructors().stream()
                    .filter(ReleasedApiIT::wasVisible)
                    .flatMap(constructor -> breaks(name + ".new", constructor)),
                type.getFields().stream()
                    .filter(ReleasedApiIT::wasVisible)
                    .flatMap(field -> breaks(name + "." + field.getName(), field)),
                breaks(name, type))
            .flatMap(Function.identity())
            .toList();
    Stream<String> supertypes =
        Stream.<JApiCompatibility>concat(
                Stream.of(type.getSuperclass()), type.getInterfaces().stream())
            .flatMap(supertype -> breaks(name + "'s supertype", supertype));
    return Stream.concat(members.stream(), supertypes);
  }

  /**
   * Nothing outside the module can call what is private to a package. A new member counts, since it
   * may be abstract.
   */
  private static boolean wasVisible(JApiHasAccessModifier member) {
    return member
        .getAccessModifier()
        .getOldModifier()
        .map(old -> old.getLevel() >= AccessModifier.PROTECTED.getLevel())
        .orElse(true);
  }

  private static Stream<String> breaks(String name, JApiCompatibility member) {
    return member.getCompatibilityChanges().stream()
        .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
        .map(change -> name + ": " + change.getType());
  }

  private static List<JApiCmpArchive> jarsOf(Path project) throws IOException {
    List<JApiCmpArchive> jars = new ArrayList<>();
    for (String module : EXPORTING_MODULES) {
      jars.add(new JApiCmpArchive(Maven.jarOf(project, module).toFile(), Product.VERSION));
    }
    return jars;
  }
}
