// The form that creates a job. It has fields for the usual keys, and takes any others as YAML or JSON.
import {describe, noticesOf} from './api.js';
import {alertLine, button, el, field, form, note, put, secretInput} from './dom.js';
import {bodyOf} from './job-text.js';

const freshKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

const quoted = (word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${String(word).replaceAll("'", "'\\''")}'`);

/** A command may be a list of arguments. It is shown as the bash text that means the same. */
const textOf = (value = '') => (Array.isArray(value) ? value.map(quoted).join(' ') : String(value));

function controlsFor(earlier) {
  const controls = {
    name: el('input'),
    image: el('input', {placeholder: 'nvcr.io/nvidia/pytorch:25.09-py3'}),
    command: el('textarea', {rows: 3, spellcheck: 'false', placeholder: 'torchrun train.py'}),
    num_nodes: el('input', {type: 'number', min: 1, placeholder: 1}),
    gpu_count: el('input', {type: 'number', min: 0, placeholder: 1}),
  };
  Object.entries(controls).forEach(([name, control]) => (control.defaultValue = textOf(earlier[name])));
  return controls;
}

/** Only what the user has changed is sent. A null removes one of the earlier job's keys. */
function changesIn(controls, secrets) {
  const changed = Object.entries(controls).filter(([, control]) => control.value.trim() !== control.defaultValue.trim());
  const given = secrets.filter(([, control]) => control.value).map(([name, control]) => [name, control.value]);
  return {
    ...Object.fromEntries(changed.map(([name, control]) => [name, control.value.trim() || null])),
    ...(given.length > 0 && {secrets: Object.fromEntries(given)}),
  };
}

/** Only the typed text has lines that the user can see. An error at its very end is found in the fields that follow it. */
function wordingOf({field: key, message, line}, text, changes) {
  const isInText = line && text.trim() && !Object.hasOwn(changes, key.split('.')[0]);
  return [isInText && `Line ${Math.min(line, text.trimEnd().split('\n').length)}`, key, message].filter(Boolean).join(': ');
}

/**
 * `post` makes the call, from a query and the options of a fetch. `earlier` has the keys of the job that runs again, if one does.
 * `onCreated` gets the new job's id.
 */
export function jobForm({post, earlier = {}, textLabel, example, onCreated}) {
  const controls = controlsFor(earlier);
  const secrets = (earlier.secret_env ?? []).map((name) => [name, secretInput()]);
  const text = el('textarea', {rows: 7, spellcheck: 'false', placeholder: example});
  const [alert, preview] = [alertLine(), el('div')];

  // The idempotency key keeps a double click, or a retry after a lost reply, from creating a second job.
  let idempotencyKey = freshKey();

  function oninput() {
    idempotencyKey = freshKey();
    put(preview);
  }

  async function send(isDryRun) {
    const changes = changesIn(controls, secrets);
    const {body, type} = bodyOf(text.value, changes);
    let errors = [];
    put(alert);
    put(preview);
    try {
      const response = await post(`?dry_run=${isDryRun}`, {method: 'POST', headers: {'Content-Type': type, 'Idempotency-Key': idempotencyKey}, body});
      const reply = await response.json();
      if (!isDryRun) return onCreated(reply.job_id);
      put(preview, noticesOf(response).map((notice) => note(notice)), el('pre', {tabindex: 0, 'aria-label': 'What would be created'}, JSON.stringify(reply, null, 2)));
    } catch (failure) {
      errors = failure.errors ?? [];
      put(alert, errors.map((error) => wordingOf(error, text.value, changes)).join('\n') || describe(failure));
    }
    Object.entries(controls).forEach(([name, control]) => control.setAttribute('aria-invalid', errors.some((error) => error.field === name)));
  }

  return form({class: 'card', oninput}, () => send(false),
    field('Name', controls.name), field('Image', controls.image), field('Command', controls.command),
    el('div', {class: 'row'}, field('Nodes', controls.num_nodes), field('GPUs per node', controls.gpu_count)),
    secrets.length > 0 && el('fieldset', {class: 'row'},
      el('legend', {}, 'Secrets, which were not stored'), secrets.map(([name, control]) => field(name, control))),
    field(textLabel, text), alert,
    el('div', {class: 'row'}, el('button', {class: 'primary'}, 'Submit job'), button('Dry run', () => send(true))),
    preview);
}
