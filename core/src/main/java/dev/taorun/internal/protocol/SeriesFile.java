package dev.taorun.internal.protocol;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.model.Location;
import dev.taorun.spi.IoErrors;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A stored file of samples. An attempt's segments together hold all that it reported, in order, and
 * its overview holds each metric's thinned curve.
 *
 * <p>The file is gzipped, and big-endian inside: the format's version, the number of segments, the
 * metrics' names with whether each is thinned, and the samples. JSON would take ten times the room.
 *
 * @param segments in an overview, how many segments the attempt has
 * @param thinned the metrics of which this file lacks samples
 */
public record SeriesFile(int segments, Set<String> thinned, List<Sample> samples) {
  public static final int MAX_METRICS = 500;
  public static final int MAX_NAME_LENGTH = 200;
  public static final int SEGMENT_SAMPLES = 50_000;
  public static final int SAMPLE_BYTES = 23;

  /** An overview has this many points of each of a job's first metrics, and fewer of the rest. */
  public static final int OVERVIEW_POINTS = 1500;

  private static final int METRICS_IN_DETAIL = 40;
  private static final int POINTS_OF_LATER_METRICS = 200;
  private static final int MAX_SAMPLES =
      METRICS_IN_DETAIL * OVERVIEW_POINTS + MAX_METRICS * POINTS_OF_LATER_METRICS;

  /** Returns an overview's curve for a metric that so many others came before. */
  public static Curve overviewCurve(int earlierMetrics) {
    return new Curve(
        earlierMetrics < METRICS_IN_DETAIL ? OVERVIEW_POINTS : POINTS_OF_LATER_METRICS);
  }

  public byte[] encode() {
    Map<String, Integer> numbers = new LinkedHashMap<>();
    samples.forEach(sample -> numbers.putIfAbsent(sample.metric(), numbers.size()));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
      out.writeInt(ResultsLayout.FORMAT_VERSION);
      out.writeInt(segments);
      out.writeInt(numbers.size());
      for (String name : numbers.keySet()) {
        out.writeUTF(name);
        out.writeBoolean(thinned.contains(name));
      }
      out.writeInt(samples.size());
      for (Sample sample : samples) {
        out.writeShort(requireNonNull(numbers.get(sample.metric())));
        out.writeLong(sample.step());
        out.writeInt(sample.epoch());
        out.writeDouble(sample.value());
        out.writeBoolean(sample.resumes());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Throws {@link TaorunException}, naming the source, if it is damaged or of a newer format. */
  public static SeriesFile decode(byte[] bytes, Location source) {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes))))) {
      if (in.readInt() > ResultsLayout.FORMAT_VERSION) {
        throw new TaorunException(
            source + " has a newer format than this taorun reads. Upgrade taorun.");
      }
      int segments = upTo(Integer.MAX_VALUE, in.readInt());
      List<String> names = new ArrayList<>();
      Set<String> thinned = new HashSet<>();
      for (int left = upTo(MAX_METRICS, in.readInt()); left > 0; left--) {
        String name = in.readUTF();
        upTo(MAX_NAME_LENGTH, name.length());
        names.add(name);
        if (in.readBoolean()) {
          thinned.add(name);
        }
      }
      List<Sample> samples = new ArrayList<>();
      for (int left = upTo(MAX_SAMPLES, in.readInt()); left > 0; left--) {
        samples.add(
            new Sample(
                names.get(upTo(names.size() - 1, in.readShort())),
                in.readLong(),
                in.readInt(),
                in.readDouble(),
                in.readBoolean()));
      }
      return new SeriesFile(segments, thinned, samples);
    } catch (IOException e) {
      throw new TaorunException(
          source + " is damaged (" + IoErrors.describe(e) + "). Move it away to go on without it.",
          e);
    }
  }

  private static int upTo(int most, int number) throws IOException {
    if (number < 0 || number > most) {
      throw new IOException("it has " + number + " where at most " + most + " can stand");
    }
    return number;
  }
}
