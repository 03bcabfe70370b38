// The submit form. It has fields for the usual keys, and takes any others as YAML.
import {call} from './api.js';
import {alertLine, el, field, put} from './dom.js';

const freshKey = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

export function submitView() {
  const controls = {
    name: el('input'),
    image: el('input', {placeholder: 'nvcr.io/nvidia/pytorch:25.09-py3'}),
    command: el('textarea', {rows: 3, placeholder: 'torchrun train.py'}),
    num_nodes: el('input', {type: 'number', min: 1, placeholder: 1}),
    gpu_count: el('input', {type: 'number', min: 0, placeholder: 1}),
  };
  const more = el('textarea', {rows: 7, spellcheck: 'false', placeholder: 'outputs: [/results/]\nsecrets: {ACCESS_KEY: ..., SECRET_KEY: ...}'});
  const [alert, preview] = [alertLine(), el('pre', {tabindex: 0, hidden: true, 'aria-label': 'What would be created'})];

  // The idempotency key keeps a double click, or a retry after a lost reply, from creating a second job.
  let key = freshKey();

  async function send(dryRun) {
    // The YAML comes first, so that the line numbers of its errors are right.
    const filled = Object.entries(controls).filter(([, control]) => control.value.trim());
    const body = [more.value, ...filled.map(([name, control]) => `${name}: ${JSON.stringify(control.value.trim())}`)].join('\n');
    let errors = [];
    try {
      const headers = {'Content-Type': 'application/yaml', 'Idempotency-Key': key};
      const reply = await (await call(`jobs?dry_run=${dryRun}`, {method: 'POST', headers, body})).json();
      put(alert);
      put(preview, JSON.stringify(reply, null, 2));
      if (!dryRun) location.hash = `#/jobs/${reply.job_id}`;
    } catch (failure) {
      errors = failure.errors ?? [];
      put(alert, errors.map((error) => [error.field, error.message].filter(Boolean).join(': ')).join('\n') || failure.message);
    }
    preview.hidden = !dryRun || alert.hasChildNodes();
    Object.entries(controls).forEach(([name, control]) => control.setAttribute('aria-invalid', errors.some((error) => error.field === name)));
  }

  const onsubmit = (event) => {
    event.preventDefault();
    send(false);
  };
  return [
    el('h1', {tabindex: -1}, 'Submit a job'),
    el('form', {class: 'card', onsubmit, oninput: () => (key = freshKey())},
      field('Name', controls.name), field('Image', controls.image), field('Command', controls.command),
      el('div', {class: 'row'}, field('Nodes', controls.num_nodes), field('GPUs per node', controls.gpu_count)),
      field('Other keys, in YAML', more), alert,
      el('div', {class: 'row'}, el('button', {class: 'primary'}, 'Submit job'), el('button', {type: 'button', onclick: () => send(true)}, 'Dry run')),
      preview),
  ];
}
