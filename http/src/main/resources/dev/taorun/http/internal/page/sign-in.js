// Asks for a token, and has the server say whose it is.
import {call, describe} from './api.js';
import {alertLine, el, field, form, headerInput, put, title} from './dom.js';
import {signIn} from './session.js';

export function signInView(complaint) {
  const input = headerInput({required: true, 'data-first': true});
  const alert = alertLine(complaint);

  async function check() {
    const token = input.value.trim();
    try {
      const response = await call('caller', {headers: {Authorization: `Bearer ${token}`}});
      signIn(token, (await response.json()).user);
    } catch (failure) {
      put(alert, failure.status === 401 ? 'The server does not know that token.' : describe(failure));
      input.select();
    }
  }

  return [title('Sign in'), form({class: 'card'}, check, field('Token', input), alert, el('div', {}, el('button', {class: 'primary'}, 'Sign in')))];
}
