package dev.taorun.workflow.plan;

import dev.taorun.model.JobState;
import java.util.Map;

/** What was last seen of a member's job. */
public record Sighting(JobState state, String message, Map<String, Double> metrics, Score score) {
  static Sighting before(String message) {
    return new Sighting(JobState.PENDING, message, Map.of(), Score.NONE);
  }

  public Sighting saying(JobState newState, String newMessage) {
    return new Sighting(newState, newMessage, metrics, score);
  }
}
