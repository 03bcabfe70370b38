// Saves replies as files, and shows their progress in a tray that outlasts the view.
// The page fetches each file itself, because a plain link cannot send the token.
import {describe, noticesOf} from './api.js';
import {alertLine, button, el, note, put} from './dom.js';
import {sizeOf} from './format.js';
import {sessionEvents} from './session.js';

/** The browser reads a saved file from its URL some time after the click. */
const URL_LIFE = 60_000;

const tray = document.getElementById('downloads');

/** Downloads take turns, so that they leave the browser's few connections to the rest of the page. */
let queue = Promise.resolve();

function receive(response, onProgress) {
  const total = Number(response.headers.get('Content-Length'));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      onProgress(received += chunk.length, total);
      output.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).blob();
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE);
}

/** `ask` makes the call, with the signal that it is given. A file that breaks off is not saved. */
export function download(name, ask) {
  const stopping = new AbortController();
  const [bar, amount] = [el('progress', {'aria-label': name}), el('span', {class: 'faint'}, 'Waiting')];
  const body = el('div', {}, bar, amount);
  const close = button('Stop', dismiss, {class: 'quiet'});
  const entry = el('li', {}, el('strong', {}, name), close, body);

  function dismiss() {
    stopping.abort();
    entry.remove();
  }

  function showProgress(received, total) {
    if (total) bar.value = received / total;
    put(amount, sizeOf(received), total > 0 && ` of ${sizeOf(total)}`);
  }

  async function run() {
    try {
      const response = await ask(stopping.signal);
      save(await receive(response, showProgress), name);
      const notices = noticesOf(response);
      put(body, notices.map((notice) => note(notice)));
      if (notices.length === 0) dismiss();
    } catch (failure) {
      put(body, alertLine(`Nothing was saved. ${describe(failure)}`));
    }
    put(close, 'Dismiss');
  }

  sessionEvents.addEventListener('change', dismiss, {signal: stopping.signal});
  tray.append(entry);
  queue = queue.then(run);
}
