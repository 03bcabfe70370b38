/**
 * Reads the files in which a training reports its metrics, while they grow. It uses nothing else of
 * the runner.
 */
package dev.taorun.runner.metrics;
