// Shows the view that the address names.
import {isSignedIn, signIn, signOut} from './api.js';
import {alertLine, el, field, put} from './dom.js';
import {jobView} from './job.js';
import {listView} from './list.js';
import {submitView} from './submit.js';

const main = document.querySelector('main');
let leaving = new AbortController();

function signInView(complaint) {
  const token = el('input', {type: 'password', required: true, pattern: '\\s*[!-~]+\\s*', autocomplete: 'off', 'data-first': true});
  const alert = alertLine();
  alert.textContent = complaint;
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(token.value.trim());
    show();
  };
  return [
    el('h1', {tabindex: -1}, 'Sign in'),
    el('form', {class: 'card', onsubmit}, field('Token', token), alert, el('div', {}, el('button', {class: 'primary'}, 'Sign in'))),
  ];
}

function viewFor(address, signal) {
  const id = address.match(/^#\/jobs\/([-a-z0-9]+)$/)?.[1];
  if (id) return jobView(id, signal);
  return address === '#/submit' ? submitView() : listView(new URLSearchParams(address.split('?')[1]), signal);
}

function show(complaint = '') {
  leaving.abort();
  leaving = new AbortController();
  document.querySelector('nav').hidden = !isSignedIn();
  put(main, isSignedIn() ? viewFor(location.hash, leaving.signal) : signInView(complaint));
  document.title = `${main.querySelector('h1').textContent} - taorun`;
  (main.querySelector('[data-first]') ?? main.querySelector('h1')).focus();
}

function leave(complaint) {
  signOut();
  show(complaint);
}

window.addEventListener('hashchange', () => show());
window.addEventListener('rejected', () => leave('The server does not know that token.'));
document.getElementById('sign-out').addEventListener('click', () => leave(''));
show();
