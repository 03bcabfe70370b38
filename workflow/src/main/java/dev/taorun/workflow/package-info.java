/** Runs sweeps and pipelines. Start at {@link dev.taorun.workflow.Workflows}. */
package dev.taorun.workflow;
