/**
 * Decides what a server's remote callers may do, with which credentials, and makes their repeated
 * submits create one job. It is on floor 6 and may use the floors below.
 */
package dev.taorun.internal.callers;
