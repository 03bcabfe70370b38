package dev.taorun.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noCodeUnits;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.taorun.runner.RunnerProvider;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.taorun");
  private static final String[] API = {
    "dev.taorun",
    "dev.taorun.model",
    "dev.taorun.spi",
    "dev.taorun.http",
    "dev.taorun.kubeflow",
    "dev.taorun.testkit",
    "dev.taorun.workflow"
  };
  private static final String[] PROVIDERS = {
    "dev.taorun.platform..", "dev.taorun.launcher..", "dev.taorun.storage.."
  };

  /**
   * Core's packages, from the ground up. A package may use only those before it, so that two on one
   * floor have an order too.
   */
  private static final List<String> FLOORS =
      Stream.of(
              "model spi",
              "text",
              "loader transfer protocol results",
              "plugin jobfile",
              "tao bundle outcome wrapper",
              "launch validate history",
              "submit tracking callers",
              "server doctor groups",
              "host")
          .flatMap(floor -> Stream.of(floor.split(" ")))
          .map(name -> (name.matches("model|spi") ? "dev.taorun." : "dev.taorun.internal.") + name)
          .toList();

  @Test
  void eachPackageOfCoreUsesOnlyThoseBelowIt() {
    for (int i = 0; i < FLOORS.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(FLOORS.get(i))
          .should()
          .dependOnClassesThat(
              JavaClass.Predicates.resideInAnyPackage(
                      FLOORS.subList(i + 1, FLOORS.size()).toArray(String[]::new))
                  .or(
                      DescribedPredicate.describe(
                          "are the facade's own classes", ArchitectureTest::isFacade)))
          .check(PRODUCT);
    }
  }

  /** The exceptions and interfaces were released in the top package, and any floor may use them. */
  private static boolean isFacade(JavaClass type) {
    return type.getPackageName().equals("dev.taorun")
        && !type.isInterface()
        && !type.isAssignableTo(Exception.class);
  }

  @Test
  void eachPackageOfCoreHasAFloorAndSaysWhatItIsFor() {
    classes()
        .that()
        .resideInAPackage("dev.taorun.internal..")
        .should()
        .resideInAnyPackage(FLOORS.toArray(String[]::new))
        .check(PRODUCT);
    assertThat(FLOORS)
        .allSatisfy(
            name ->
                assertThat(
                        Path.of(
                            "../core/src/main/java", name.replace('.', '/'), "package-info.java"))
                    .exists());
  }

  @Test
  void aLaunchIsPlannedWithoutIo() {
    String doesIo =
        String.join(
            "|",
            "java\\.nio\\.file\\.Files\\..*|java\\.net\\..*|java\\.util\\.ServiceLoader\\..*|.*\\.Instant\\.now.*",
            ".*\\.(StorageBackend\\$Store|Platform\\$Session|Sources|Downloader|StoredJob)\\..*",
            ".*\\.bundle\\.(Archive|RunnerBundle|InstalledJars|Workdir\\.(scan|read|digest)).*",
            ".*\\.Stores\\.(?!serves|usable|backendOf|jobVariables|resultsRootVariables).*");
    noClasses()
        .that()
        .resideInAnyPackage("dev.taorun.internal.launch", "dev.taorun.internal.outcome")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "does I/O", access -> access.getTarget().getFullName().matches(doesIo)))
        .check(PRODUCT);
  }

  /** A pod gets these as loose class files, so any other would be missed only at run time. */
  @Test
  void theBootstrapUsesOnlyTheJdkAndWhatIsShippedWithIt() {
    RunnerProvider runner = new RunnerProvider();
    DescribedPredicate<JavaClass> shipped =
        JavaClass.Predicates.belongToAnyOf(
            Stream.concat(Stream.of(runner.bootstrapClass()), runner.bootstrapLibrary().stream())
                .toArray(Class<?>[]::new));
    classes()
        .that(shipped)
        .should()
        .onlyAccessClassesThat(
            shipped.or(JavaClass.Predicates.resideInAnyPackage("java..", "javax.net..")))
        .check(PRODUCT);
  }

  @Test
  void nothingDependsOnAProvider() {
    noClasses()
        .that()
        .resideOutsideOfPackages(PROVIDERS)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(PROVIDERS)
        .check(PRODUCT);
    slices()
        .matching("dev.taorun.[platform|launcher|storage].(*)..")
        .should()
        .notDependOnEachOther()
        .check(PRODUCT);
  }

  @Test
  void onlyCoreUsesItsInternals() {
    noClasses()
        .that()
        .resideInAnyPackage(PROVIDERS)
        .or()
        .resideInAnyPackage(
            "dev.taorun.cli..",
            "dev.taorun.http..",
            "dev.taorun.kubeflow",
            "dev.taorun.testkit",
            "dev.taorun.workflow..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.taorun.internal..")
        .check(PRODUCT);
  }

  @Test
  void theCommandLineOnlyTalksToTheFacade() {
    noClasses()
        .that()
        .resideInAPackage("dev.taorun.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.taorun.spi")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({
    "io.kubernetes.., dev.taorun.platform.kubernetes..",
    "okhttp3.., dev.taorun.platform.kubernetes..",
    "picocli.., dev.taorun.cli..",
    "io.javalin.., dev.taorun.http.internal",
    "com.google.inject.., dev.taorun.http.internal",
    "software.amazon.., dev.taorun.storage.s3..",
    "com.fasterxml.., dev.taorun.internal.text"
  })
  void eachLibraryStaysInItsModule(String library, String home) {
    noClasses()
        .that()
        .resideOutsideOfPackage(home)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(PRODUCT);
  }

  @Test
  void exportedSignaturesHoldOnlyJdkTypesAndOurs() {
    DescribedPredicate<JavaCodeUnit> leaking =
        DescribedPredicate.describe(
            "show another type",
            unit ->
                unit.getAllInvolvedRawTypes().stream()
                    .map(JavaClass::getPackageName)
                    .anyMatch(
                        name ->
                            !name.isEmpty()
                                && !name.matches("(java|javax\\.net)\\..*")
                                && !List.of(API).contains(name)));
    noCodeUnits()
        .that()
        .areDeclaredInClassesThat()
        .resideInAnyPackage(API)
        .and(leaking)
        .should()
        .haveModifier(JavaModifier.PUBLIC)
        .check(PRODUCT);
  }

  @Test
  void packagesHaveNoCyclesAndNoneIsAGrabBag() {
    slices().matching("dev.taorun.internal.(*)..").should().beFreeOfCycles().check(PRODUCT);
    slices()
        .matching("dev.taorun.platform.kubernetes.(*)..")
        .should()
        .beFreeOfCycles()
        .check(PRODUCT);
    classes()
        .should()
        .resideOutsideOfPackages("..util..", "..utils..", "..common..")
        .check(PRODUCT);
  }

  @Test
  void planningAndOutcomesTouchNoNetwork() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.taorun.internal.outcome", "dev.taorun.platform.kubernetes.manifest")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.net", "java.nio.channels", "dev.taorun.platform.kubernetes.client")
        .check(PRODUCT);
  }
}
