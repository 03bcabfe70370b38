package dev.taorun.runner.attempts;

/** A member's rank in one attempt of an elastic job, and the number of ranks in that attempt. */
public record Seat(int rank, int ranks) {}
