package dev.taorun.workflow.definition;

import dev.taorun.model.Value;
import dev.taorun.workflow.search.Axis;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.IntStream;

/** A job key that a sweep varies. */
public sealed interface Parameter {
  String key();

  Axis axis();

  Value valueAt(double coordinate);

  /** The coordinates whose values must be valid for all of them to be. */
  List<Double> extremes();

  /** One of a list of values. */
  record Choice(String key, List<Value> values) implements Parameter {
    @Override
    public Axis axis() {
      return new Axis(values.size());
    }

    @Override
    public Value valueAt(double coordinate) {
      return values.get((int) coordinate);
    }

    @Override
    public List<Double> extremes() {
      return IntStream.range(0, values.size()).asDoubleStream().boxed().toList();
    }
  }

  /** How a range's values are spread. */
  enum Scale {
    UNIFORM,
    LOG_UNIFORM,
    INT
  }

  /** A number between two bounds, both of which are included. */
  record Range(String key, Scale scale, double low, double high) implements Parameter {
    private static final int DIGITS = 6;

    @Override
    public Axis axis() {
      return Axis.RANGE;
    }

    @Override
    public Value valueAt(double coordinate) {
      return switch (scale) {
        case INT ->
            Value.of((long) Math.min(high, low + Math.floor(coordinate * (high - low + 1))));
        case UNIFORM -> decimal(low + coordinate * (high - low));
        case LOG_UNIFORM -> decimal(low * Math.pow(high / low, coordinate));
      };
    }

    @Override
    public List<Double> extremes() {
      return List.of(0.0, 1.0);
    }

    /** It has a point and no exponent, since some YAML readers would take 1e-05 for text. */
    private Value decimal(double number) {
      int sharedDigits = (int) Math.max(0, Math.log10(Math.max(-low, high) / (high - low)));
      double rounded =
          BigDecimal.valueOf(number).round(new MathContext(DIGITS + sharedDigits)).doubleValue();
      BigDecimal within =
          BigDecimal.valueOf(Math.max(low, Math.min(high, rounded))).stripTrailingZeros();
      return new Value.Scalar(
          within.setScale(Math.max(1, within.scale())).toPlainString(), Value.Type.NUMBER);
    }
  }
}
