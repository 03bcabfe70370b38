/**
 * All that the client knows of NVIDIA TAO: the skill bank's formats, actions, specs, parent models,
 * and TAO's variables and log lines. It is on floor 4 and may use the floors below.
 */
package dev.taorun.internal.tao;
