// Turns what a program wrote for a terminal into plain text.
import {counted} from './format.js';

const MAX_LINE_LENGTH = 20_000;

/** Colours and cursor moves, titles and links, and the choice of a character set. */
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~])/g;

export const withoutEscapes = (text) => text.replace(ESCAPE_SEQUENCE, '');

/** Returns the line as it was last drawn: a carriage return starts it again, as in a progress bar. */
export function plainLine(line) {
  const text = withoutEscapes(line).split('\r').findLast((drawn) => drawn) ?? '';
  const excess = text.length - MAX_LINE_LENGTH;
  return excess > 0 ? `${text.slice(0, MAX_LINE_LENGTH)} [and ${counted(excess, 'more character')}]` : text;
}
