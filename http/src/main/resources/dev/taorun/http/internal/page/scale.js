// An axis of a plot: its round ticks, and where a value lies between the first and the last.

const WANTED_INTERVALS = 4;
const SMALLEST_STEP = 1e-300;

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function ticksAround(low, high, smallestStep) {
  if (low === high) return [low];
  const step = Math.max(smallestStep, roundStep(high / WANTED_INTERVALS - low / WANTED_INTERVALS));
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  // Rounding to 15 digits turns 3 * 0.1 into 0.3.
  const ticks = Array.from({length: last - first + 1}, (_, index) => Number(((first + index) * step).toPrecision(15)));
  // At the limits of a double's range or precision there are no round numbers.
  return ticks.length > 1 && ticks.every(Number.isFinite) && new Set(ticks).size === ticks.length ? ticks : [low, high];
}

/** Returns the ticks for these finite values, and a function that gives a value's place from 0 to 1. */
export function scaleFor(values, smallestStep = SMALLEST_STEP) {
  const ticks = values.length === 0 ? [] : ticksAround(Math.min(...values), Math.max(...values), smallestStep);
  // The difference of two halves cannot overflow.
  const [start, end] = [ticks[0] / 2, ticks.at(-1) / 2];
  return {ticks, placeOf: (value) => (end > start ? (value / 2 - start) / (end - start) : 0.5)};
}
