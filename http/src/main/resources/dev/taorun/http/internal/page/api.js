// Calls to the API. URLs are relative, so that the page works under any path of a proxy.
import {keysFor, noteRefusal} from './keys.js';
import {session, signOut} from './session.js';

const MAX_PAGE_SIZE = 1000;

/** A call that failed. Its status is 0 if no answer came, and its errors are those of the problem document. */
export class Failure extends Error {
  constructor(message, status = 0, errors = []) {
    super(message);
    Object.assign(this, {status, errors});
  }
}

/** Says in the user's terms why a call, or the reading of its reply, failed. */
export function describe(failure) {
  if (failure instanceof Failure) return failure.message;
  if (failure.name === 'TimeoutError') return 'The server has not answered in time. It may be waiting for the store or the cluster.';
  return `The server's reply broke off or cannot be read (${failure.message}).`;
}

async function send(path, options) {
  const headers = {Authorization: `Bearer ${session()?.token}`, ...options.headers};
  try {
    return await fetch(`v1/${path}`, {...options, headers});
  } catch {
    options.signal?.throwIfAborted();
    throw new Failure('The server cannot be reached: it is down, or your connection is. Running jobs are not affected.');
  }
}

/** Returns the response, or throws a Failure. */
export async function call(path, options = {}) {
  const response = await send(path, options);
  if (response.ok) return response;
  const {detail, errors} = await response.json().catch(() => ({}));
  if (response.status === 401) signOut('The server no longer knows your token.');
  throw new Failure(detail ?? `The server is not available: a proxy in front of it answered ${response.status}.`, response.status, errors);
}

/** Like call, for a route of one job. It sends the user's S3 keys if the job needs them. */
export async function callJob(id, route, options = {}) {
  const keys = keysFor(id);
  try {
    return await call(`jobs/${id}${route}`, {...options, headers: {...keys, ...options.headers}});
  } catch (failure) {
    // When a job is created, a 403 is about that job, and no header can help.
    if (failure.status !== 403 || options.method === 'POST') throw failure;
    noteRefusal(id, keys);
    throw new Failure('This needs your S3 keys.', failure.status);
  }
}

export const readJob = async (id, route, signal) => (await callJob(id, route, {signal})).json();

/** Reads pages until it has the wanted number of items, which may be Infinity. The function `ask` makes the call for one query. */
export async function readPages(ask, parameters, wanted) {
  const items = [];
  let query = new URLSearchParams(parameters);
  while (query && items.length < wanted) {
    query.set('limit', Math.min(MAX_PAGE_SIZE, wanted - items.length));
    const response = await ask(query);
    const next = response.headers.get('Link')?.match(/\?([^>]*)>/)[1];
    items.push(...await response.json());
    query = next && new URLSearchParams(next);
  }
  return {items, hasMore: Boolean(query)};
}

/** Returns the server's warnings about a reply. A browser joins their headers with commas, and each is a sentence. */
export const noticesOf = (response) => response.headers.get('Taorun-Notice')?.split(/(?<=[.)]), (?=[A-Z])/) ?? [];
