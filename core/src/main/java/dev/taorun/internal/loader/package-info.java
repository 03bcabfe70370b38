/**
 * Loads each plugin's folder with a class loader of its own, both in the client and in the runner.
 * It is on floor 2 and may use the floors below.
 */
package dev.taorun.internal.loader;
