package dev.taorun.runner;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A list of the files that the job's processes have open for writing. The wrapper reads it from
 * {@code /proc}. The runner cannot do that itself, because it is in another container.
 *
 * @param writers the ids of the processes that write each file, by the file's {@link
 *     Stamp#identity}
 * @param processes the ids of all running processes
 */
record Census(Map<String, Set<String>> writers, Set<String> processes) {
  static final Census NOBODY = new Census(Map.of(), Set.of());

  private static final Pattern OPEN_FILE =
      Pattern.compile("(?m)^/proc/(\\d+)/fd/\\d+ (\\d+:\\d+)$");
  private static final Pattern PROCESS = Pattern.compile("/proc/(\\d+)/");

  static Census parse(String report) {
    return new Census(
        OPEN_FILE
            .matcher(report)
            .results()
            .collect(groupingBy(file -> file.group(2), mapping(file -> file.group(1), toSet()))),
        PROCESS.matcher(report).results().map(process -> process.group(1)).collect(toSet()));
  }

  boolean isOpen(String identity) {
    return writers.containsKey(identity);
  }

  /** The files that were open at this census, and whose writers have all died by a later one. */
  Set<String> abandonedBy(Census later) {
    return writers.entrySet().stream()
        .filter(file -> file.getValue().stream().noneMatch(later.processes()::contains))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }
}
