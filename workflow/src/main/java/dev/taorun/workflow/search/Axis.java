package dev.taorun.workflow.search;

import java.util.random.RandomGenerator;

/**
 * One dimension of a search space. A point's coordinate on it is the index of a choice, or else a
 * fraction from 0 to 1.
 *
 * @param choices how many values there are to choose from, or 0 for a range
 */
public record Axis(int choices) {
  public static final Axis RANGE = new Axis(0);

  boolean isRange() {
    return choices == 0;
  }

  public double draw(RandomGenerator random) {
    return isRange() ? random.nextDouble() : random.nextInt(choices);
  }
}
