package dev.taorun.runner.metrics;

import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.protocol.SeriesFile;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads all of a rank's sources into one stream of samples, in which each curve has a name of its
 * own.
 *
 * <p>The first run to report a metric owns its name. Another run's metric of that name gets the
 * run's folder in front, as in {@code logs/validation/loss}. The same name in another format is
 * left out, since that is a second logger of the same value.
 */
public final class MetricReader {
  private final Consumer<String> warnings;
  private final Map<MetricSource, GrowingFile> files = new HashMap<>();
  private final Map<String, MetricSource> owners = new HashMap<>();
  private final Map<String, MetricParser> lastReporters = new HashMap<>();
  private final Set<String> warned = new HashSet<>();

  public MetricReader(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  /**
   * Reads at most 1 MiB of what is new in the source, and returns whether there was any. A file
   * that cannot be read gives one warning, and never fails the job.
   */
  public boolean readSlice(MetricSource source, Consumer<Sample> samples) {
    try {
      return files
          .computeIfAbsent(source, unused -> source.open(warnings))
          .readSlice(
              (parser, sample) ->
                  nameOf(sample.metric(), source)
                      .ifPresent(
                          name -> {
                            boolean resumes = !parser.equals(lastReporters.put(name, parser));
                            samples.accept(
                                new Sample(
                                    name, sample.step(), sample.epoch(), sample.value(), resumes));
                          }));
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      warn(
          "no more metrics are read from "
              + source.file().getFileName()
              + ": "
              + IoErrors.describe(e));
      return false;
    }
  }

  private Optional<String> nameOf(String metric, MetricSource source) {
    MetricSource owner = owners.getOrDefault(metric, source);
    if (metric.isEmpty() || owner.kind() != source.kind()) {
      return Optional.empty();
    }
    String name = owner.run().equals(source.run()) ? metric : source.run() + "/" + metric;
    if (name.length() > SeriesFile.MAX_NAME_LENGTH
        || (owners.size() == SeriesFile.MAX_METRICS && !owners.containsKey(name))) {
      warn(
          "some metrics are left out: a job may have %d, with names of up to %d characters"
              .formatted(SeriesFile.MAX_METRICS, SeriesFile.MAX_NAME_LENGTH));
      return Optional.empty();
    }
    owners.putIfAbsent(name, source);
    return Optional.of(name);
  }

  private void warn(String warning) {
    if (warned.add(warning)) {
      warnings.accept(warning);
    }
  }
}
