/**
 * The facade {@link dev.taorun.Taorun}, job files, and the exceptions that every module throws. It
 * is floor 9 and may use every other package. Lower floors use only its exceptions and implement
 * its interfaces.
 */
package dev.taorun;
