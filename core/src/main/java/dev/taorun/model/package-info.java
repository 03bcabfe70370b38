/**
 * The values that users see: a job, its status, its results and its analysis. It is the ground
 * floor, and uses nothing of ours but the exceptions.
 */
package dev.taorun.model;
