package dev.taorun.model;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which jobs to list. Immutable. */
public final class JobQuery {
  private final Map<String, String> labels;
  private final Set<JobState> states;

  private JobQuery(Map<String, String> labels, Set<JobState> states) {
    this.labels = Map.copyOf(labels);
    this.states = Set.copyOf(states);
  }

  public static JobQuery all() {
    return new JobQuery(Map.of(), Set.of());
  }

  /** Adds a required label. A job matches only if it has every required label. */
  public JobQuery withLabel(String key, String value) {
    Map<String, String> more = new HashMap<>(labels);
    more.put(key, value);
    return new JobQuery(more, states);
  }

  /** Adds a wanted state. A job matches if it is in any of the wanted states. */
  public JobQuery withState(JobState state) {
    Set<JobState> more = new HashSet<>(states);
    more.add(state);
    return new JobQuery(labels, more);
  }

  public Map<String, String> labels() {
    return labels;
  }

  public Set<JobState> states() {
    return states;
  }

  public boolean matches(JobStatus job) {
    return job.labels().entrySet().containsAll(labels.entrySet())
        && (states.isEmpty() || states.contains(job.state()));
  }
}
