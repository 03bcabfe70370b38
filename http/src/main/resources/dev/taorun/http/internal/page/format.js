// Writes numbers, and the parts of a status, for people.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const USUAL_DIGITS = 4;
const ALL_DIGITS = 17;

/** The API gives null for both NaN and infinity. */
const NOT_FINITE = 'NaN';

function rounded(value, digits) {
  const size = Math.abs(value);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(digits)).toExponential().replace('+', '');
  // Rounding within the whole part would put zeros there that look exact.
  return String(Number(value.toPrecision(Math.max(digits, size.toFixed().length))));
}

/** Returns a function that writes these values, with as many digits as it takes to tell them all apart. */
export function formatFor(values) {
  const distinct = [...new Set(values)].filter(Number.isFinite);
  let digits = USUAL_DIGITS;
  while (digits < ALL_DIGITS && new Set(distinct.map((value) => rounded(value, digits))).size < distinct.length) digits++;
  return (value) => (value === null ? NOT_FINITE : rounded(value, digits));
}

export const whole = (number) => number.toLocaleString('en');

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

export function sizeOf(bytes) {
  const unit = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${UNITS[unit]}`;
}

export const labelsOf = (job) => Object.entries(job.labels ?? {}).map(([key, value]) => `${key}=${value}`).join(', ');

export const progressOf = ({progress}) => progress && `epoch ${progress.epoch}${progress.max_epoch === null ? '' : `/${progress.max_epoch}`}`;
