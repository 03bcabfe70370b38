// Builds the page's elements. Text only ever becomes a text node, never markup.

const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Escapes characters that would be invisible or would reorder the text, such as a terminal's control codes. */
export const visible = (text) =>
  String(text).replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

const nodesOf = (children) =>
  children.flat().filter((child) => child || child === 0).map((child) => (child instanceof Node ? child : visible(child)));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...nodesOf(children));
  return element;
}

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const put = (parent, ...children) => parent.replaceChildren(...nodesOf(children));

export const section = (heading, ...children) => el('section', {'aria-label': heading}, el('h2', {}, heading), ...children);

export const field = (label, control) => el('label', {}, label, control);

export const alertLine = () => el('p', {class: 'error', role: 'alert'});

export const badge = (state) => el('span', {class: `state ${state}`}, state);

export const time = (instant) => instant && el('time', {datetime: instant}, new Date(instant).toLocaleString());

export const table = (headings, rows) =>
  el('table', {},
    el('thead', {}, el('tr', {}, headings.map((heading) => el('th', {scope: 'col'}, heading)))),
    el('tbody', {}, rows.map((cells) => el('tr', {}, cells.map((cell, column) => el('td', {'data-heading': headings[column]}, cell))))));

/** Returns a function that draws its data into the parent. It redraws only if the data has changed, and keeps the focus. */
export function drawing(parent, draw) {
  let drawn;
  return (data) => {
    if (JSON.stringify(data) === drawn) return;
    drawn = JSON.stringify(data);
    const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
    put(parent, draw(data));
    [...parent.querySelectorAll('[data-key]')].find((element) => element.dataset.key === focused)?.focus();
  };
}

export const labelsOf = (job) => Object.entries(job.labels ?? {}).map(([key, value]) => `${key}=${value}`).join(', ');

export const progressOf = ({progress}) => progress && `epoch ${progress.epoch}${progress.max_epoch === null ? '' : `/${progress.max_epoch}`}`;
