/**
 * Wires the parts together for the facade, and passes each job through the caller's limits and the
 * policies on its way to a submit. It is floor 8 and may use the floors below.
 */
package dev.taorun.internal.host;
