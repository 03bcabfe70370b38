/**
 * The runner is the process that moves one rank's data while the job's command runs beside it. It
 * downloads the inputs, restores the outputs of earlier attempts, and uploads the outputs and the
 * log. It reaches the stores through core, and talks to the wrapper script only through files.
 */
package dev.taorun.runner;
