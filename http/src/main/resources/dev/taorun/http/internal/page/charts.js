// Turns the series of one or more jobs into a chart for each metric, since their scales have nothing in common.
import {readJob} from './api.js';
import {el} from './dom.js';
import {formatFor, whole} from './format.js';
import {plot} from './plot.js';

/** The store keeps this many points of each curve in one small object. */
const POINTS = 1500;

/** The axis of points that have neither a step nor an epoch, such as an evaluation's. */
const UNPLACED = 'report';

export const readSeries = (id, signal) => readJob(id, `/series?points=${POINTS}`, signal);

const axisOf = (point) => ['step', 'epoch'].find((axis) => point[axis] !== null) ?? UNPLACED;

/** A series gives one curve for each axis that its points use, because steps and epochs must not share one. */
function curvesOf({name, thinned, points}, job) {
  return [...Map.groupBy(points, axisOf)].map(([axis, onAxis]) =>
    ({name, axis, thinned, ...job, points: onAxis.map((point, index) => ({x: point[axis] ?? index + 1, y: point.value}))}));
}

function legendOf({label, colour, axis, thinned, points}, format) {
  const placeOf = ({x}) => (axis === UNPLACED ? '' : ` at ${axis} ${whole(x)}`);
  const [last, broken] = [points.at(-1), points.find(({y}) => y === null)];
  // Thinning may have dropped an earlier one.
  const firstPlace = broken && placeOf(broken).replace(' at', thinned ? ', first near' : ', first at');
  return el('li', {class: `colour-${colour}`},
    label && `${label}: `, el('strong', {title: last.y ?? false}, format(last.y)), placeOf(last),
    thinned && el('span', {class: 'faint'}, ' (thinned, with its peaks kept)'),
    broken && el('div', {class: 'error'}, `\u00d7 NaN or infinite${firstPlace}`));
}

function chartOf(curves) {
  const [{name, axis}] = curves;
  const format = formatFor(curves.map(({points}) => points.at(-1).y));
  const hasHistory = axis !== UNPLACED || curves.some(({points}) => points.length > 1);
  return el('figure', {'aria-label': name},
    el('figcaption', {}, name),
    hasHistory && plot(curves, axis, `${name} by ${axis}`),
    el('ul', {class: 'legend'}, curves.map((curve) => legendOf(curve, format))));
}

/** Each job has its `series`, and a `label` if there are several. Its place in the list gives its colour. */
export function charts(jobs) {
  const curves = jobs.flatMap(({label, series}, colour) => series.flatMap((metric) => curvesOf(metric, {label, colour})));
  const byChart = Map.groupBy(curves, ({name, axis}) => `${name}\n${axis}`);
  return el('div', {class: 'charts'}, [...byChart.keys()].sort().map((key) => chartOf(byChart.get(key))));
}
