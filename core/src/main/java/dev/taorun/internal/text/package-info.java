/**
 * Reads and writes JSON and YAML, masks secrets, and suggests what a misspelt word meant. It is
 * floor 1 and uses only {@code spi} and {@code model}.
 */
package dev.taorun.internal.text;
