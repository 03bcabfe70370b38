// A job's stored files, folder by folder.
import {callJob, readPages} from './api.js';
import {button, drawing, el, note, section, table} from './dom.js';
import {download} from './downloads.js';
import {counted, sizeOf, whole} from './format.js';
import {Poll} from './poll.js';

const PAGE_SIZE = 200;

const isFolder = ({path}) => path.endsWith('/');

function kindOf(entry) {
  if (isFolder(entry)) return counted(entry.files, 'file');
  return [entry.checkpoint && 'checkpoint', entry.deleted && 'deleted by the job'].filter(Boolean).join(', ');
}

function downloadResult(id, path) {
  const route = `/results/${path.split('/').map(encodeURIComponent).join('/')}`;
  download(path.split('/').pop(), (signal) => callJob(id, route, {signal}));
}

/** A folder's button has the same key here as in the table, so the focus follows the user into the folder and out again. */
function trailTo(folder, open) {
  const names = folder.split('/').slice(0, -1);
  const stepTo = (label, path) => button(label, () => open(path), {class: 'quiet', 'data-key': `/${path}`, 'aria-current': path === folder && 'location'});
  return el('div', {class: 'trail'},
    stepTo('All results', ''),
    names.map((name, depth) => [' / ', stepTo(name, `${names.slice(0, depth + 1).join('/')}/`)]));
}

export function resultsPanel(id, signal, pause) {
  const body = el('div');
  let [folder, wanted] = ['', PAGE_SIZE];

  const nameOf = (entry) => button(entry.path.slice(folder.length),
    () => (isFolder(entry) ? open(entry.path) : downloadResult(id, entry.path)), {class: 'quiet', 'data-key': `/${entry.path}`});
  const columns = [
    {name: 'Name', kind: 'prose', cell: nameOf},
    {name: 'Size', kind: 'number', cell: ({size}) => sizeOf(size)},
    {name: 'Kind', cell: kindOf},
  ];
  const draw = drawing(body, ({shown, items, hasMore}) => [
    shown && trailTo(shown, open),
    items && (items.length > 0 ? table(columns, items) : el('p', {}, 'None are stored.')),
    hasMore && note(`These are the first ${whole(items.length)} entries. `, button('Show more', showMore, {class: 'quiet', 'data-key': 'show more'})),
  ]);
  const poll = new Poll(signal, pause, async (round) => {
    const ask = (query) => callJob(id, `/results?${query}`, {signal: round});
    draw({shown: folder, ...await readPages(ask, {folder: `/${folder}`}, wanted)});
  });

  function open(path) {
    [folder, wanted] = [path, PAGE_SIZE];
    draw({shown: folder});
    poll.restart();
  }

  function showMore() {
    wanted += PAGE_SIZE;
    poll.refresh();
  }

  return {element: section('Results', poll.alert, body), refresh: () => poll.refresh()};
}
