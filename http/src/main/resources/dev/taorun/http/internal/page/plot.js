// One small chart for each metric, since their scales have nothing in common.
import {el, svg} from './dom.js';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 150, 48, 292, 10, 128];

const short = (number) => String(Number(number.toPrecision(3)));

function scale(values, from, to) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  return {low, high, at: (value) => from + (to - from) * (high === low ? 0.5 : (value - low) / (high - low))};
}

function plot(name, points) {
  const x = scale(points.map(([epoch]) => epoch), LEFT, RIGHT);
  const y = scale(points.map(([, value]) => value), BOTTOM, TOP);
  const [lastEpoch, last] = points.at(-1);
  const caption = `${name}: ${short(last)} at epoch ${lastEpoch}`;
  const label = (left, top, anchor, text) => svg('text', {x: left, y: top, 'text-anchor': anchor}, text);
  return el('figure', {},
    el('figcaption', {}, caption),
    svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': `${caption}, between ${short(y.low)} and ${short(y.high)}`},
      svg('polyline', {class: 'axis', points: `${LEFT},${TOP} ${LEFT},${BOTTOM} ${RIGHT},${BOTTOM}`}),
      svg('polyline', {class: 'curve', points: points.map(([epoch, value]) => `${x.at(epoch)},${y.at(value)}`).join(' ')}),
      svg('circle', {cx: x.at(lastEpoch), cy: y.at(last), r: 3}),
      [...new Set([y.low, y.high])].map((value) => label(LEFT - 6, y.at(value) + 4, 'end', short(value))),
      [...new Set([x.low, x.high])].map((epoch) => label(x.at(epoch), HEIGHT - 6, 'middle', epoch)),
      x.high > x.low && label((LEFT + RIGHT) / 2, HEIGHT - 6, 'middle', 'epoch')));
}

export function plots(epochs) {
  const curves = new Map();
  for (const {epoch, metrics} of epochs) {
    for (const [name, value] of Object.entries(metrics).filter(([, figure]) => figure !== null)) {
      curves.set(name, curves.get(name) ?? []).get(name).push([epoch, value]);
    }
  }
  return el('div', {class: 'plots'}, [...curves].map(([name, points]) => plot(name, points)));
}
