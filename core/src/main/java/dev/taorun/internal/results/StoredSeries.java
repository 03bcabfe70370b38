package dev.taorun.internal.results;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.internal.protocol.Curve;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.protocol.SeriesFile;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.EpochMetrics;
import dev.taorun.model.Location;
import dev.taorun.model.MetricSeries;
import dev.taorun.spi.StoredObject;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Joins what a job's attempts have stored of its metrics, and what TAO's status file reported. */
public final class StoredSeries {
  private static final Pattern OVERVIEW = Pattern.compile("attempt-(\\d{1,3})/overview\\.gz");
  private static final int MAX_REMOTE_MEBIBYTES = 8;

  private final StoredJob job;
  private final Stores stores;
  private final int maxPoints;
  private final NavigableMap<String, Curve> curves = new TreeMap<>();
  private long segmentsRead;

  private StoredSeries(StoredJob job, int maxPoints) {
    this.job = job;
    this.stores = job.stores();
    this.maxPoints = maxPoints;
  }

  public static List<MetricSeries> read(Optional<StoredJob> job, int maxPoints) {
    if (maxPoints < Curve.MIN_POINTS) {
      throw new InvalidInputException("points", "must be at least " + Curve.MIN_POINTS);
    }
    return job.map(stored -> new StoredSeries(stored, maxPoints).read()).orElse(List.of());
  }

  private List<MetricSeries> read() {
    Location folder = job.layout().series();
    NavigableMap<Integer, StoredObject> overviews = new TreeMap<>();
    for (StoredObject object : stores.list(folder)) {
      Matcher name = OVERVIEW.matcher(folder.relativize(object.location()));
      if (name.matches()) {
        overviews.put(Integer.valueOf(name.group(1)), object);
      }
    }
    overviews.forEach(
        (attempt, overview) -> addAttempt(job.layout().inAttempt(attempt), fetch(overview)));
    addTaos();
    return curves.entrySet().stream()
        .map(curve -> curve.getValue().toSeries(curve.getKey()))
        .toList();
  }

  private void addAttempt(ResultsLayout layout, SeriesFile overview) {
    Set<String> begun = new HashSet<>();
    Consumer<Sample> adder = sample -> add(begun.add(sample.metric()) ? sample.resuming() : sample);
    if (maxPoints <= SeriesFile.OVERVIEW_POINTS || overview.thinned().isEmpty()) {
      overview.samples().forEach(adder);
      overview.thinned().stream()
          .filter(curves::containsKey)
          .map(curves::get)
          .forEach(Curve::markThinned);
      return;
    }
    segmentsRead += overview.segments();
    stores.requireSmall(
        job.layout().series(),
        segmentsRead * SeriesFile.SEGMENT_SAMPLES * SeriesFile.SAMPLE_BYTES,
        MAX_REMOTE_MEBIBYTES);
    for (int index = 0; index < overview.segments(); index++) {
      Location segment = layout.seriesSegment(index);
      fetch(
              job.stat(segment)
                  .orElseThrow(
                      () ->
                          StorageException.refused(
                              segment + " is missing, so only thinned metrics can be read", null)))
          .samples()
          .forEach(adder);
    }
  }

  /** TAO logs the same metrics for TensorBoard too, and its status file is what a status shows. */
  private void addTaos() {
    List<EpochMetrics> epochs = job.metrics();
    epochs.forEach(epoch -> curves.keySet().removeAll(epoch.metrics().keySet()));
    epochs.forEach(
        epoch ->
            epoch
                .metrics()
                .forEach(
                    (name, value) ->
                        add(new Sample(name, Sample.NO_STEP, epoch.epoch(), value, false))));
    job.trainingState()
        .metrics()
        .forEach(
            (name, value) -> {
              if (!curves.containsKey(name)) {
                add(new Sample(name, Sample.NO_STEP, Sample.NO_EPOCH, value, false));
              }
            });
  }

  private void add(Sample sample) {
    if (curves.size() < 2 * SeriesFile.MAX_METRICS || curves.containsKey(sample.metric())) {
      curves.computeIfAbsent(sample.metric(), name -> new Curve(maxPoints)).add(sample);
    }
  }

  private SeriesFile fetch(StoredObject file) {
    byte[] bytes =
        stores.readNewest(
            file,
            object -> {
              stores.requireSmall(object.location(), object.size(), MAX_REMOTE_MEBIBYTES);
              return stores.readUpTo(object, object.size());
            });
    return SeriesFile.decode(bytes, file.location());
  }
}
