package dev.taorun.model;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** The metrics of a training run at the end of one epoch. A value may be NaN. */
public record EpochMetrics(int epoch, Map<String, Double> metrics) {
  public EpochMetrics {
    metrics = Collections.unmodifiableMap(new TreeMap<>(metrics));
  }
}
