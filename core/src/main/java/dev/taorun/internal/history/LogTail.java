package dev.taorun.internal.history;

import java.util.List;

/**
 * The last lines of one rank's log.
 *
 * @param whole whether no earlier line was left out
 */
public record LogTail(int rank, List<String> lines, boolean whole) {}
