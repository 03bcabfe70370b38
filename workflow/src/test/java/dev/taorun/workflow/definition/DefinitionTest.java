package dev.taorun.workflow.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.spi.Values;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest {
  private static final String METRIC = "metric: {name: loss, goal: min}";

  private static Definition read(String yaml) {
    return Definition.read(JobFile.parseYaml(yaml.replace("; ", "\n").replace("METRIC", METRIC)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "steps:;   a: {after: b};   b: {parent: a} | job:2: steps.a: would wait for itself: a needs b needs a",
        "steps:;   a: {};   b: {inputs: {/in: 'step://b/x'}} | job:3: steps.b: would wait for itself: b needs b",
        "steps:;   a: {};   b:;     parent: trian | job:4: steps.b.parent: there is no step 'trian'",
        "steps:;   a:;     after: [c] | job:3: steps.a.after: there is no step 'c'",
        "steps:;   a:;     spec: {x: ['step://c']} | job:3: steps.a.spec: there is no step 'c'",
        "steps:;   train-1: {} | job:2: steps.train-1: a step's name has",
        "steps:;   a_b: {};   A-b: {} | job:3: steps.A-b: differs from another",
        "steps: [a, b] | job:1: steps: must be a map",
        "steps: {a: {}}; sweep: {} | job:2: sweep: cannot stand beside 'steps'",
        "sweep: {METRIC} | job:1: sweep: needs 'parameters'",
        "sweep: {parameters: {a: [1]}} | job:1: sweep: needs 'metric'",
        "sweep:;   metric: {name: a, goal: best} | job:2: sweep.metric.goal: must be one of min, max",
        "sweep:;   trails: 3 | job:2: sweep.trails: unknown key",
        "sweep: {method: tpe} | needs 'trials'",
        "sweep: {trials: 5001} | must be from 1 to 5000",
        "sweep: {parameters: {a: {uniform: [0, 1]}}} | too many values for a grid",
        "sweep: {parameters: {a: {log_uniform: [0, 1]}}} | needs bounds above 0",
        "sweep: {parameters: {a: {uniform: [2, 1]}}} | the lower one first",
        "sweep: {parameters: {a: {uniform: [0, NaN]}}} | 'NaN' is not a number",
        "sweep: {parameters: {spec: {lr: [1, 2]}}} | Write a nested key with dots",
        "sweep: {parameters: {secrets.KEY: [a, b]}} | cannot differ between trials",
        "sweep: {parameters: {a: {int: [1, 100]}, b: {int: [1, 100]}}} | more than 5000 combinations"
      })
  void aMistakeIsRefusedWithItsLine(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void stepsShareKeysButTaosGoOnlyToActions() {
    Definition pipeline =
        read(
            "spec: {a: 1}; env_vars: {A: 1}; steps:;   report: {after: train, env_vars: {B: 2}};   train: {action: dino/train}");

    assertThat(pipeline.steps()).extracting(Step::name).containsExactly("train", "report");
    assertThat(pipeline.step("train").job().keys().entries())
        .containsOnlyKeys("spec", "env_vars", "action");
    assertThat(pipeline.step("report").job().toYaml())
        .isEqualToIgnoringWhitespace("env_vars: A: 1 B: 2");
  }

  @ParameterizedTest
  @CsvSource({
    "LOG_UNIFORM, 1e-5, 1e-3, 0.5, 0.0001",
    "LOG_UNIFORM, 1e-5, 1e-3, 1, 0.001",
    "UNIFORM, -2, 2, 0.75, 1.0",
    "UNIFORM, 1000.0001, 1000.0002, 0.5, 1000.00015",
    "INT, 1, 4, 0.26, 2",
    "INT, 1, 4, 1, 4"
  })
  void aRangeGivesPlainNumbersWithinItsBounds(
      Parameter.Scale scale, double low, double high, double coordinate, String expected) {
    assertThat(Values.text(new Parameter.Range("a", scale, low, high).valueAt(coordinate)))
        .isEqualTo(expected);
  }
}
