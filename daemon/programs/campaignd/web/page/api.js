// api.js - calls to the daemon, and the token that they carry.

/** A refusal by the daemon, or with status 0 no answer. */
class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// The token lasts as long as its tab. One that was stored for good could be read by whoever
// listens on this port next. A new tab asks the open ones for theirs.
const otherTabs = new BroadcastChannel('token');
const currentToken = () => sessionStorage.getItem('token');

/** @param {() => void} onToken Called when another tab has sent one. */
function shareToken(onToken) {
  otherTabs.onmessage = ({data}) => {
    if (!data && currentToken()) otherTabs.postMessage(currentToken());
    if (!data || currentToken()) return;
    sessionStorage.setItem('token', data);
    onToken();
  };
  if (!currentToken()) otherTabs.postMessage('');
}

/**
 * Moves a token from the address to the tab, so that no copied link holds it.
 * @returns {boolean} Whether there was one.
 */
function takeToken() {
  const token = /^#token=(\w+)/.exec(location.hash)?.[1];
  if (!token) return false;
  sessionStorage.setItem('token', token);
  history.replaceState(null, '', '#/');
  return true;
}

/**
 * @param {string} path Below /v1.
 * @param {RequestInit} [options]
 * @returns {Promise<Response>} A successful one.
 */
async function call(path, options = {}) {
  const headers = {...options.headers, Authorization: `Bearer ${currentToken()}`};
  const response = await fetch(`v1/${path}`, {...options, headers}).catch(() => {
    throw new Problem(0, 'the daemon does not answer');
  });
  if (response.ok) return response;
  const {detail} = await response.json().catch(() => ({detail: `the reply had the status ${response.status}`}));
  throw new Problem(response.status, detail);
}

/** @type {Map<string, Promise<Reply>>} Kept until an event says that something has changed. */
const keptReplies = new Map();

/** @type {(path: (string | number)[], query?: Query) => Promise<Reply>} */
function read(path, query) {
  const address = pathWith(path, query);
  const reply = keptReplies.get(address) ?? call(address).then((response) => response.json());
  keptReplies.set(address, reply);
  reply.catch(() => keptReplies.delete(address));
  return reply;
}

/** @type {(path: (string | number)[], body?: object, headers?: Record<string, string>) => Promise<Reply>} */
async function send(path, body = {}, headers = {}) {
  const response = await call(pathWith(path),
    {method: 'POST', body: JSON.stringify(body), headers: {...headers, 'Content-Type': 'application/json'}});
  keptReplies.clear();
  return response.json();
}

/**
 * A plain link could not carry the token.
 * @param {string} path
 * @param {string} name
 */
async function download(path, name) {
  const href = URL.createObjectURL(await (await call(path)).blob());
  element('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
