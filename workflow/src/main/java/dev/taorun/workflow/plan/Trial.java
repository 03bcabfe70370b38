package dev.taorun.workflow.plan;

import dev.taorun.model.Value;
import java.util.List;

/**
 * What sets one member of a sweep apart.
 *
 * @param number counts from 1
 * @param point its coordinates, from which any machine gets the same parameters
 * @param parameters those parameters, for people to read
 */
public record Trial(int number, List<Double> point, Value.Mapping parameters) {}
