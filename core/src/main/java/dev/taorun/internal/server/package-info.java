/**
 * What only a long-lived server needs: one watch per namespace, and a monitor that records and
 * announces the end of every job. It is on floor 7 and may use the floors below.
 */
package dev.taorun.internal.server;
