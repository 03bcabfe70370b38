/**
 * Opens stores and moves files between them and a disk, with retries and checksums. It is on floor
 * 2, is shared with the runner, and may use the floors below.
 */
package dev.taorun.internal.transfer;
