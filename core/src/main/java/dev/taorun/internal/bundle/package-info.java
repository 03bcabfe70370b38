/**
 * Finds and packs what travels with a job: its workdir and the runner's jars. It is on floor 4 and
 * may use the floors below.
 */
package dev.taorun.internal.bundle;
