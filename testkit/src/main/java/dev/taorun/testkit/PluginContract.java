package dev.taorun.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.spi.Option;
import dev.taorun.spi.Plugin;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** Tests what every plugin must do. Extend the subclass for your kind of plugin. */
public abstract class PluginContract {
  protected PluginContract() {}

  /** The plugin under test. */
  protected abstract Plugin plugin();

  @Test
  public void itsIdCanStandInAJobFile() {
    assertThat(plugin().id()).matches("[a-z0-9][a-z0-9_-]*");
  }

  @Test
  public void itsOptionsAreNamedOnceAndDescribed() {
    assertThat(plugin().options())
        .allMatch(
            option -> option.name().matches("[a-z][a-z0-9_]*") && !option.description().isBlank());
    assertThat(plugin().options().stream().map(Option::name)).doesNotHaveDuplicates();
  }

  @Test
  public void anOptionOfTheWrongShapeIsRefusedWithAReason() {
    List<Value> shapes =
        List.of(Value.of("-"), Value.ofTexts(List.of("-")), Value.ofTexts(Map.of("-", "-")));
    for (Option<?> option : plugin().options()) {
      for (Value shape : shapes) {
        JobSpec job =
            JobSpec.builder()
                .options(plugin().id(), Value.emptyMapping().with(option.name(), shape))
                .build();
        Throwable refusal = Assertions.catchThrowable(() -> option.read(job, plugin().id()));
        if (refusal != null) {
          assertThat(refusal)
              .as("%s given %s", option.name(), shape)
              .isInstanceOf(IllegalArgumentException.class)
              .message()
              .isNotBlank();
        }
      }
    }
  }
}
