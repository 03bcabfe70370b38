package dev.taorun.model;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A training's figures at the end of one epoch. They may be NaN. */
public record EpochMetrics(int epoch, Map<String, Double> metrics) {
  public EpochMetrics {
    metrics = Collections.unmodifiableMap(new TreeMap<>(metrics));
  }
}
