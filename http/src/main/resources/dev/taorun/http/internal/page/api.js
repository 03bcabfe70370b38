// Calls to the API. The token is kept until the tab is closed, and S3 keys only until the page is reloaded.

const TOKEN = 'taorun-token';
let storeKeys = {};

export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;

export const signIn = (token) => sessionStorage.setItem(TOKEN, token);

export function signOut() {
  sessionStorage.removeItem(TOKEN);
  storeKeys = {};
}

export function useKeys(accessKey, secretKey) {
  storeKeys = {'Taorun-Access-Key': accessKey, 'Taorun-Secret-Key': secretKey};
}

/** Returns the response, or throws an Error with the problem's status and errors. */
export async function call(path, options = {}) {
  const headers = {Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`, ...storeKeys, ...options.headers};
  const response = await fetch(`v1/${path}`, {...options, headers});
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({detail: `The server answered ${response.status}.`}));
  if (response.status === 401) window.dispatchEvent(new Event('rejected'));
  throw Object.assign(new Error(problem.detail), {status: response.status, errors: problem.errors ?? []});
}

export const read = async (path, signal) => (await call(path, {signal})).json();

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Repeats the step while the tab is in view, until it returns false or the signal aborts. Errors are shown in alert. */
export async function repeat(signal, milliseconds, alert, step) {
  for (let first = true; !signal.aborted; first = false) {
    try {
      const more = document.hidden && !first ? true : await step();
      alert.textContent = '';
      if (more === false) return;
    } catch (failure) {
      if (!signal.aborted) alert.textContent = failure.message;
      if ([400, 404].includes(failure.status)) return;
    }
    await pause(milliseconds);
  }
}
