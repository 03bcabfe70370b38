// The user's S3 keys, which are kept only in this tab's memory.
// They are sent only for a job that was refused without them, because they replace the job's own keys, which may be better.
import {sessionEvents} from './session.js';

const refusedJobs = new Set();
let held = null;
let wereRejected = false;

/** Fires 'change' when a call that was refused is worth making again, or needs other keys. */
export const keyEvents = new EventTarget();

function hold(headers, rejected = false) {
  [held, wereRejected] = [headers, rejected];
  keyEvents.dispatchEvent(new Event('change'));
}

export const giveKeys = (accessKey, secretKey, sessionToken) =>
  hold({'Taorun-Access-Key': accessKey, 'Taorun-Secret-Key': secretKey, 'Taorun-Session-Token': sessionToken});

export const forgetKeys = () => hold(null);

/** Returns the headers to send for this job, or null. */
export const keysFor = (id) => (refusedJobs.has(id) ? held : null);

/** Takes note that the store refused a call about this job, which was sent with these headers from keysFor. */
export function noteRefusal(id, sent) {
  if (sent && sent === held) {
    hold(null, true);
  } else if (!refusedJobs.has(id)) {
    refusedJobs.add(id);
    hold(held, wereRejected);
  }
}

/** Returns 'unneeded', 'held', 'rejected' or 'missing'. */
export function keyStateOf(ids) {
  if (!ids.some((id) => refusedJobs.has(id))) return 'unneeded';
  if (held) return 'held';
  return wereRejected ? 'rejected' : 'missing';
}

sessionEvents.addEventListener('change', forgetKeys);
