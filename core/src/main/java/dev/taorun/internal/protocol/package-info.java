/**
 * The formats that the client, the wrapper and the runner exchange: the runner's plan, the records
 * under the results root, and the codes in logs and reports. It is on floor 2 and may use {@code
 * transfer} and the floors below.
 */
package dev.taorun.internal.protocol;
