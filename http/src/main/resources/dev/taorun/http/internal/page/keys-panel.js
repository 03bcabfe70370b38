// Asks for the user's S3 keys, once one of the jobs on the page has needed them.
import {alertLine, button, drawing, el, field, form, headerInput, note, section} from './dom.js';
import {forgetKeys, giveKeys, keyEvents, keyStateOf} from './keys.js';

/** Every control has the same key, so that the focus stays in the panel from whichever of them the form is sent. */
const KEEPS_FOCUS = {'data-key': 'keys'};

function keysForm(wereRejected) {
  const [access, secret, token] = [true, true, false].map((required) => headerInput({required, ...KEEPS_FOCUS}));
  return form({}, () => giveKeys(access.value.trim(), secret.value.trim(), token.value.trim()),
    el('p', {}, 'The server no longer has working keys for what is stored. Yours stay in this tab.'),
    wereRejected && alertLine('The store rejected those keys.'),
    el('div', {class: 'row'},
      field('Access key', access), field('Secret key', secret), field('Session token, if any', token), el('button', KEEPS_FOCUS, 'Use keys')));
}

function contentFor(state) {
  if (state === 'unneeded') return null;
  return section('S3 keys', state === 'held'
    ? note('Your keys are in use. ', button('Forget them', forgetKeys, {class: 'quiet', ...KEEPS_FOCUS}))
    : keysForm(state === 'rejected'));
}

export function keysPanel(ids, signal) {
  const element = el('div');
  const draw = drawing(element, contentFor);
  keyEvents.addEventListener('change', () => draw(keyStateOf(ids)), {signal});
  draw(keyStateOf(ids));
  return element;
}
