// Builds the page's elements. Text only ever becomes a text node, never markup.

const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Escapes characters that would be invisible or would reorder the text, such as a terminal's control codes. */
export const visible = (text) =>
  String(text).replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

const nodesOf = (children) =>
  children.flat(Infinity).filter((child) => child || child === 0).map((child) => (child instanceof Node ? child : visible(child)));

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

export const title = (text) => el('h1', {tabindex: -1}, text);

export const section = (heading, ...children) =>
  el('section', {'aria-label': heading, tabindex: -1}, el('h2', {}, heading), ...children);

export const field = (label, control) => el('label', {}, label, control);

export const button = (label, onclick, attributes = {}) => el('button', {type: 'button', onclick, ...attributes}, label);

export function form(attributes, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return el('form', {...attributes, onsubmit}, ...children);
}

export const secretInput = (attributes = {}) => el('input', {type: 'password', autocomplete: 'off', ...attributes});

/** For a secret that goes into a header, which can hold only ASCII. */
export const headerInput = (attributes = {}) => secretInput({pattern: '\\s*[!-~]+\\s*', ...attributes});

export const alertLine = (text) => el('p', {class: 'error', role: 'alert'}, text);

export const note = (...children) => el('p', {class: 'faint'}, ...children);

export const badge = (state) => el('span', {class: `state ${state}`}, state);

export const time = (instant) => instant && el('time', {datetime: instant}, new Date(instant).toLocaleString());

export const jobLink = (id) => el('a', {href: `#/jobs/${id}`, 'data-key': id}, id);

/** Each column has a `name` and a function `cell` of a row. It may have a `heading` to show, a `kind` for its style, and a `sort`. */
export function table(columns, rows) {
  const headingOf = ({name, heading = name, kind = false, sort = false}) => el('th', {scope: 'col', class: kind, 'aria-sort': sort}, heading);
  const cellsOf = (row) => columns.map(({name, cell, kind = false}) => el('td', {class: kind, 'data-heading': name}, cell(row)));
  return el('table', {},
    el('thead', {}, el('tr', {}, columns.map(headingOf))),
    el('tbody', {}, rows.map((row) => el('tr', {}, cellsOf(row)))));
}

/**
 * Returns a function that draws its data into the parent, if the data has changed.
 * The focus goes to the new element with the same data-key, or else to the surrounding section.
 */
export function drawing(parent, draw) {
  let drawn;
  return (data) => {
    const text = JSON.stringify(data);
    if (text === drawn) return;
    drawn = text;
    const focused = parent.contains(document.activeElement) && document.activeElement;
    put(parent, draw(data));
    if (!focused) return;
    const successor = [...parent.querySelectorAll('[data-key]')].find((element) => element.dataset.key === focused.dataset.key);
    (successor ?? parent.closest('[tabindex]'))?.focus({preventScroll: true});
  };
}
