// Says what deleting some jobs would remove, and deletes them if the user agrees.
import {callJob, describe, readJob} from './api.js';
import {alertLine, button, el, note, put} from './dom.js';
import {counted, sizeOf} from './format.js';
import {keysPanel} from './keys-panel.js';
import {keyEvents} from './keys.js';

const planOf = ({job_id: id, results_dir: folder, files, bytes, kept}) => el('li', {},
  el('strong', {}, id), ': its record, and what the cluster still has of it',
  folder && el('div', {class: 'warning'}, `and ${counted(files, 'stored file')} (${sizeOf(bytes)}) in ${folder}`),
  kept.map((place) => note(`${place} stays.`)));

const refusalOf = (id, failure) => el('li', {}, el('strong', {}, id), alertLine(describe(failure)));

/** Calls `onDeleted` once every job is gone. */
export function askToDelete(ids, leaving, onDeleted) {
  const closing = new AbortController();
  const signal = AbortSignal.any([leaving, closing.signal]);
  const left = new Set(ids);
  const [plans, alert] = [el('ul'), alertLine()];
  const withResults = el('input', {type: 'checkbox', onchange: preview});
  const agree = button('Delete for good', carryOut, {class: 'danger'});
  const dialog = el('dialog', {'aria-label': 'Delete', onclose: () => closing.abort()},
    el('h2', {}, `Delete ${ids.length === 1 ? ids[0] : counted(ids.length, 'job')}?`),
    el('label', {class: 'tick'}, withResults, 'Also delete the stored results'),
    el('p', {}, 'This removes:'), plans, keysPanel(ids, signal), alert,
    el('div', {class: 'row actions'}, button('Keep', () => dialog.close()), agree));
  let previewing;

  /** The user can agree only to a plan that is shown whole, and is for the box as it is now ticked. */
  async function preview() {
    previewing?.abort();
    previewing = new AbortController();
    const round = AbortSignal.any([signal, previewing.signal]);
    let isWhole = true;
    agree.disabled = true;
    put(plans);
    for (const id of left) {
      const item = await readJob(id, `/deletion?results=${withResults.checked}`, round).then(planOf, (failure) => {
        isWhole = false;
        return refusalOf(id, failure);
      });
      if (round.aborted) return;
      plans.append(item);
    }
    agree.disabled = !isWhole;
  }

  async function carryOut() {
    agree.disabled = withResults.disabled = true;
    put(alert);
    for (const id of left) {
      try {
        await callJob(id, `?results=${withResults.checked}`, {method: 'DELETE', signal});
        left.delete(id);
      } catch (failure) {
        put(alert, `${id} may be only partly deleted. Deleting it again finishes the work. ${describe(failure)}`);
        withResults.disabled = false;
        return preview();
      }
    }
    dialog.close();
    onDeleted();
  }

  keyEvents.addEventListener('change', () => withResults.disabled || preview(), {signal});
  signal.addEventListener('abort', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  preview();
}
