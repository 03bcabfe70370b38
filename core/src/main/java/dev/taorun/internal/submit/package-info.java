/**
 * Carries out a submit, a dry run or a probe: it validates and plans the job, stores what the job
 * needs, and hands it to the platform. It is on floor 6 and may use the floors below.
 */
package dev.taorun.internal.submit;
