/** Chooses the next point of a search space. It knows nothing of jobs. */
package dev.taorun.workflow.search;
