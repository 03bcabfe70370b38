/** Reads and validates the file of a sweep or a pipeline. */
package dev.taorun.workflow.definition;
