// Draws the curves of one metric. A curve has a `colour` from 0 to 7, and `points` of {x, y}. A y of null is NaN or infinite.
import {svg} from './dom.js';
import {formatFor} from './format.js';
import {scaleFor} from './scale.js';

const [WIDTH, HEIGHT, TOP, BOTTOM] = [340, 190, 18, 156];

/** The labels have a monospaced font, so the room that they need is known before they are drawn. */
const CHARACTER_WIDTH = 6.7;
const GAP = 6;

/** A curve with no more points than this shows each of them. */
const MAX_DOTS = 30;

function labelled(scale) {
  const format = formatFor(scale.ticks);
  const width = CHARACTER_WIDTH * Math.max(0, ...scale.ticks.map((tick) => format(tick).length));
  return {...scale, format, width};
}

function frameFor(points) {
  const across = labelled(scaleFor(points.map(({x}) => x), 1));
  const up = labelled(scaleFor(points.map(({y}) => y).filter(Number.isFinite)));
  const left = Math.max(up.width + GAP, across.width / 2) + GAP;
  const right = WIDTH - across.width / 2 - GAP;
  const xOf = (x) => (left + (right - left) * across.placeOf(x)).toFixed(1);
  const yOf = (y) => (BOTTOM - (BOTTOM - TOP) * up.placeOf(y)).toFixed(1);
  return {across, up, left, right, xOf, yOf};
}

function axesOf({across, up, left, right, xOf, yOf}, axisName) {
  const stride = Math.ceil(((across.width + GAP) * (across.ticks.length - 1)) / (right - left)) || 1;
  return [
    svg('path', {class: 'grid', d: `M${left},${BOTTOM}H${right}${up.ticks.map((y) => `M${left},${yOf(y)}H${right}`).join('')}`}),
    up.ticks.map((y) => svg('text', {x: left - GAP, y: yOf(y), dy: 4, 'text-anchor': 'end'}, up.format(y))),
    across.ticks.filter((_, index) => index % stride === 0).map((x) => svg('text', {x: xOf(x), y: BOTTOM + 15, 'text-anchor': 'middle'}, across.format(x))),
    svg('text', {x: (left + right) / 2, y: HEIGHT - 4, 'text-anchor': 'middle'}, axisName),
  ];
}

/** The line breaks at a value that is not finite, and a cross above the plot marks its place. */
function marksOf({colour, points}, {xOf, yOf}) {
  const isFinite = (index) => Number.isFinite(points[index]?.y);
  const needsDot = (index) => points.length <= MAX_DOTS || index === points.length - 1 || !(isFinite(index - 1) || isFinite(index + 1));
  const path = (kind, stepOf) => {
    const d = points.map(stepOf).filter(Boolean).join('');
    return d && svg('path', {class: kind, d});
  };
  return svg('g', {class: `colour-${colour}`},
    path('curve', ({x, y}, index) => isFinite(index) && `${isFinite(index - 1) ? 'L' : 'M'}${xOf(x)},${yOf(y)}`),
    path('dots', ({x, y}, index) => isFinite(index) && needsDot(index) && `M${xOf(x)},${yOf(y)}h0`),
    path('not-finite', ({x}, index) => !isFinite(index) && `M${xOf(x)},${TOP - 10}m-4,-4l8,8m0,-8l-8,8`));
}

export function plot(curves, axisName, description) {
  const frame = frameFor(curves.flatMap(({points}) => points));
  return svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': description},
    axesOf(frame, axisName), curves.map((curve) => marksOf(curve, frame)));
}
