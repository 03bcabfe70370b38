package dev.taorun.platform.kubernetes.logs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class LogCursorTest {
  @Property(seed = "8")
  void howeverOftenAStreamBreaksEveryLineComesOnce(
      @ForAll @Size(max = 30) List<@IntRange(max = 2) Integer> gaps,
      @ForAll @Size(max = 6) List<@IntRange(max = 30) Integer> breaks) {
    List<Instant> times = new ArrayList<>();
    gaps.forEach(
        gap ->
            times.add(
                (times.isEmpty() ? Instant.EPOCH : times.get(times.size() - 1))
                    .plusMillis(300L * gap)));
    LogCursor cursor = new LogCursor();
    List<String> read = new ArrayList<>();

    for (int limit : Stream.concat(breaks.stream(), Stream.of(times.size())).toList()) {
      Instant since = cursor.resume().orElse(Instant.MIN);
      IntStream.range(0, times.size())
          .filter(line -> !times.get(line).isBefore(since))
          .limit(limit)
          .forEach(line -> cursor.advance(times.get(line) + " " + line).ifPresent(read::add));
    }

    assertThat(read)
        .isEqualTo(IntStream.range(0, times.size()).mapToObj(Integer::toString).toList());
  }
}
