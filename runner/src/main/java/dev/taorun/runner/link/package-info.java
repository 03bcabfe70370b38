/**
 * Connects the runner of each rank to that of rank 0, for launchers such as MPI. It uses the
 * network and nothing else of the runner; see {@link dev.taorun.runner.link.Link}.
 */
package dev.taorun.runner.link;
