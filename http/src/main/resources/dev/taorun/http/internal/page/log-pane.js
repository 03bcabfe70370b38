// The log of one rank in one attempt: all of it while it is short, and otherwise its end.
// Ranks are read apart, because the server's warnings about a log come in headers, before its first line.
import {callJob, noticesOf} from './api.js';
import {button, drawing, el, note, put} from './dom.js';
import {download} from './downloads.js';
import {whole} from './format.js';
import {plainLine} from './terminal.js';

const MAX_WHOLE_LENGTH = 256 * 1024;
const TAIL_LINES = 1000;
const SCROLL_TOLERANCE = 8;

/** The server's advice about keys is meant for its API, and the page has a form for them. */
const forThePage = (notice) => (notice.includes('ACCESS_KEY') ? 'The stored log needs your S3 keys.' : notice);

/** Returns the reply's text, or null as soon as it proves too long. */
async function textUpTo(limit, response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += part.value;
    if (text.length > limit) return reader.cancel().then(() => null);
  }
  return text;
}

/** A box of text that follows its end. It holds back new text while the user reads further up, or has selected some. */
function followingBox(label) {
  const box = el('pre', {tabindex: 0, 'aria-label': label, onscroll: catchUp});
  const heldBack = note();
  let [latest, shown] = ['', ''];

  function catchUp() {
    const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - SCROLL_TOLERANCE;
    const hasSelection = !getSelection().isCollapsed && box.contains(getSelection().anchorNode);
    if (latest !== shown && isAtEnd && !hasSelection) {
      put(box, shown = latest);
      box.scrollTop = box.scrollHeight;
    }
    put(heldBack, latest !== shown && 'There is more. To see it, scroll to the end and leave nothing selected.');
  }

  function show(text) {
    latest = text;
    catchUp();
  }

  return {elements: [box, heldBack], show};
}

/** The attempt is '' for the newest. */
export function logPane(id, rank, attempt) {
  const route = `/logs?${new URLSearchParams({rank, attempt})}`;
  const box = followingBox(`Log of rank ${rank}`);
  const remarks = el('div');
  const drawRemarks = drawing(remarks, (texts) => texts.map((text) => el('p', {class: 'warning'}, text)));
  let isLong = false;

  async function read(signal) {
    const response = await callJob(id, isLong ? `${route}&tail=${TAIL_LINES}` : route, {signal});
    const text = await textUpTo(isLong ? Infinity : MAX_WHOLE_LENGTH, response);
    if (text === null) {
      isLong = true;
      return read(signal);
    }
    const cut = isLong && `The log is long, so at most its last ${whole(TAIL_LINES)} lines are shown. The download has all that is kept.`;
    const remarksOnText = [cut, ...noticesOf(response).map(forThePage)].filter(Boolean);
    drawRemarks(remarksOnText.length > 0 || text ? remarksOnText : ['Nothing was printed.']);
    box.show(text.split('\n').map(plainLine).join('\n'));
  }

  const fileName = `${id}${attempt && `-attempt-${attempt}`}-rank-${rank}.log`;
  const save = button('Download', () => download(fileName, (signal) => callJob(id, route, {signal})), {class: 'quiet', 'aria-label': `Download the log of rank ${rank}`});
  return {element: el('div', {class: 'pane'}, el('div', {class: 'row'}, el('h3', {}, `Rank ${rank}`), save), remarks, box.elements), read};
}
