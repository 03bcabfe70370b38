// A job's live log, of all ranks or of one.
import {call, pause} from './api.js';
import {el, field, put, section, visible} from './dom.js';

const TAIL_LINES = 1000;
const KEPT_LINES = 5000;
const KEPT_LINE_LENGTH = 20_000;

// A job with more ranks than this starts by showing only rank 0.
const MAX_MIXED_RANKS = 8;

/** A carriage return redraws its line, as a progress bar does. The rank's label stays. */
const lastDrawn = (line) => visible(line.replace(/\r+$/, '').replace(/^(\[rank \d+] )?.*\r/s, '$1').slice(0, KEPT_LINE_LENGTH));

async function stream(url, signal, view) {
  const reader = (await call(url, {signal})).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  put(view);
  for (let part = await reader.read(); !part.done && !signal.aborted; part = await reader.read()) {
    const lines = (unfinished + part.value).split('\n');
    const wasAtEnd = view.scrollTop + view.clientHeight >= view.scrollHeight - 8;
    unfinished = lines.pop();
    view.append(...lines.slice(-KEPT_LINES).map((line) => `${lastDrawn(line)}\n`));
    for (let extra = view.childNodes.length - KEPT_LINES; extra > 0; extra--) view.firstChild.remove();
    if (wasAtEnd) view.scrollTop = view.scrollHeight;
  }
}

export function logPanel(id, signal) {
  const view = el('pre', {tabindex: 0, 'aria-label': 'Log lines'});
  const note = el('span', {class: 'faint'});
  const rank = el('select', {onchange: follow});
  let switching = new AbortController();

  async function follow() {
    switching.abort();
    switching = new AbortController();
    const stop = AbortSignal.any([signal, switching.signal]);
    while (!stop.aborted) {
      try {
        put(note, `Following, from the last ${TAIL_LINES} lines`);
        await stream(`jobs/${id}/logs?follow=true&tail=${TAIL_LINES}&rank=${rank.value}`, stop, view);
        if (!stop.aborted) put(note, view.hasChildNodes() ? 'The log has ended' : 'There is no log');
        return;
      } catch (failure) {
        if (!stop.aborted) put(note, `Connecting again. ${failure.message}`);
        await pause(3000);
      }
    }
  }

  function open(rankCount) {
    if (rank.hasChildNodes()) return;
    put(rank, el('option', {value: ''}, 'All'), Array.from({length: rankCount}, (_, index) => el('option', {}, index)));
    rank.value = rankCount > MAX_MIXED_RANKS ? '0' : '';
    follow();
  }

  return {element: section('Log', el('div', {class: 'row'}, field('Rank', rank), note), view), open};
}
