package dev.taorun.internal.protocol;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.taorun.model.MetricSeries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The samples of one metric, thinned as they arrive so that memory stays bounded. Thinning cuts the
 * history into equal stretches, and keeps the extremes of each, so that no spike or NaN vanishes
 * from a plot.
 */
public final class Curve {
  /** The fewest points to which a curve can be thinned. */
  public static final int MIN_POINTS = 10;

  private final int maxPoints;
  private List<Kept> kept = new ArrayList<>();
  private long added;
  private boolean thinned;

  /** A sample, and how many came before it. */
  private record Kept(long index, Sample sample) {
    double value() {
      return sample.value();
    }
  }

  public Curve(int maxPoints) {
    this.maxPoints = maxPoints;
  }

  public void add(Sample sample) {
    while (sample.resumes()
        && !kept.isEmpty()
        && kept.get(kept.size() - 1).sample().position() >= sample.position()) {
      added = kept.remove(kept.size() - 1).index();
    }
    kept.add(new Kept(added++, sample));
    if (kept.size() / 2 > maxPoints) {
      thin();
    }
  }

  /** Notes that samples were left out before they came here. */
  public void markThinned() {
    thinned = true;
  }

  public boolean isThinned() {
    return thinned || kept.size() > maxPoints;
  }

  public double latest() {
    return kept.get(kept.size() - 1).value();
  }

  public List<Sample> samples() {
    if (kept.size() > maxPoints) {
      thin();
    }
    return kept.stream().map(Kept::sample).toList();
  }

  public MetricSeries toSeries(String name) {
    return new MetricSeries(name, samples().stream().map(Sample::toPoint).toList(), isThinned());
  }

  private void thin() {
    long stretches = (maxPoints - 2L) / 2;
    Map<Long, List<Kept>> inner =
        kept.subList(1, kept.size() - 1).stream()
            .collect(
                groupingBy(point -> point.index() * stretches / added, TreeMap::new, toList()));
    List<Kept> fewer = new ArrayList<>(List.of(kept.get(0)));
    inner.values().forEach(stretch -> fewer.addAll(extremesOf(stretch)));
    fewer.add(kept.get(kept.size() - 1));
    kept = fewer;
    thinned = true;
  }

  /** Double's order puts NaN above all numbers, so the first NaN is a stretch's highest value. */
  private static List<Kept> extremesOf(List<Kept> stretch) {
    Comparator<Kept> byValue = Comparator.comparingDouble(Kept::value);
    return Stream.of(Collections.min(stretch, byValue), Collections.max(stretch, byValue))
        .distinct()
        .sorted(Comparator.comparingLong(Kept::index))
        .toList();
  }
}
