// A job's logs, with the choice of a rank and an attempt.
import {el, field, put, section} from './dom.js';
import {logPane} from './log-pane.js';
import {Poll} from './poll.js';

/** A job with more ranks than this shows one at a time. */
const MAX_PANES = 4;

const numbers = (count) => Array.from({length: count}, (_, index) => index);

export function logPanel(id, signal, pause, rankCount) {
  const rank = el('select', {onchange: choose},
    rankCount <= MAX_PANES && el('option', {value: ''}, 'All'), numbers(rankCount).map((number) => el('option', {}, number)));
  const attempt = el('select', {onchange: choose}, el('option', {value: ''}, 'Newest'));
  const [rankField, attemptField, body] = [field('Rank', rank), field('Attempt', attempt), el('div')];
  let panes = [];

  const poll = new Poll(signal, pause, async (round) => {
    const failures = [];
    // One at a time, to spare the browser's connections. A rank on a dead node must not keep the others from being read.
    for (const pane of panes) await pane.read(round).catch((failure) => failures.push(failure));
    if (failures.length > 0) throw failures[0];
  });

  function choose() {
    panes = (rank.value ? [rank.value] : numbers(rankCount)).map((number) => logPane(id, number, attempt.value));
    put(body, panes.map((pane) => pane.element));
    poll.restart();
  }

  /** Offers every attempt before the newest. */
  function offerAttempts(newest) {
    for (let earlier = attempt.length; earlier < newest; earlier++) attempt.append(el('option', {}, earlier));
    attemptField.hidden = attempt.length === 1;
  }

  rankField.hidden = rankCount === 1;
  choose();
  return {element: section('Log', el('div', {class: 'row'}, rankField, attemptField), poll.alert, body), refresh: () => poll.refresh(), offerAttempts};
}
