// Shows the view that the address names.
import {compareView} from './compare.js';
import {put} from './dom.js';
import {jobView} from './job.js';
import {listView} from './list.js';
import {session, sessionEvents, signOut} from './session.js';
import {signInView} from './sign-in.js';
import {rerunView, submitView} from './submit.js';

/** Each view gets a signal that aborts when the user leaves it, and the part of the address that its pattern captures. */
const VIEWS = [
  [/^#\/jobs\/([-a-z0-9]+)$/, jobView],
  [/^#\/jobs\/([-a-z0-9]+)\/rerun$/, rerunView],
  [/^#\/compare\/([-a-z0-9,]+)$/, compareView],
  [/^#\/submit$/, submitView],
  [/\?(.*)|$/, listView],
];

const main = document.querySelector('main');
let leaving = new AbortController();

function viewFor(address, signal) {
  const [pattern, view] = VIEWS.find(([candidate]) => candidate.test(address));
  return view(signal, address.match(pattern)[1]);
}

function show(complaint) {
  leaving.abort();
  leaving = new AbortController();
  document.querySelector('nav').hidden = !session();
  put(document.getElementById('user'), session() && `Signed in as ${session().user}`);
  put(main, session() ? viewFor(location.hash, leaving.signal) : signInView(complaint));
  document.title = `${main.querySelector('h1').textContent} - taorun`;
  (main.querySelector('[data-first]') ?? main.querySelector('h1')).focus();
}

window.addEventListener('hashchange', () => show());
sessionEvents.addEventListener('change', ({detail}) => show(detail));
document.getElementById('sign-out').addEventListener('click', () => signOut());
show();
