// Who is signed in. The token lasts as long as a tab has it: a new tab gets it from the open ones, so that it needs no lasting storage.

const ITEM = 'taorun-session';
const otherTabs = new BroadcastChannel(ITEM);

/** Fires 'change' when someone signs in or out, in any tab. The event's detail is the reason, if it needs saying. */
export const sessionEvents = new EventTarget();

/** Returns {token, user}, or null. */
export const session = () => JSON.parse(sessionStorage.getItem(ITEM));

function adopt(next, reason = '') {
  if (next?.token === session()?.token) return;
  if (next) sessionStorage.setItem(ITEM, JSON.stringify(next));
  else sessionStorage.removeItem(ITEM);
  sessionEvents.dispatchEvent(new CustomEvent('change', {detail: reason}));
}

function announce(next, reason) {
  adopt(next, reason);
  otherTabs.postMessage({next, reason});
}

export const signIn = (token, user) => announce({token, user});

export const signOut = (reason) => announce(null, reason);

otherTabs.addEventListener('message', ({data}) => {
  if (!data.isQuestion) adopt(data.next, data.reason);
  else if (session()) otherTabs.postMessage({next: session()});
});

if (!session()) otherTabs.postMessage({isQuestion: true});
