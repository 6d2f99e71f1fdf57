// events.js - follows the daemon's events. EventSource cannot send a token, so this uses fetch.

const RECONNECT_MILLISECONDS = 2000;
/** The daemon sends something every 10 s, and a broken tunnel may never close. */
const LONGEST_SILENCE_MILLISECONDS = 25000;

/** @type {AbortController | undefined} */
let following;

/**
 * Each stream opens with a `resync`, so none needs to be resumed.
 * @param {AbortSignal} stop
 * @param {(name: string, data: Reply) => void} onEvent
 */
async function readEvents(stop, onEvent) {
  const stream = new AbortController();
  const abort = () => stream.abort();
  stop.addEventListener('abort', abort, {signal: stream.signal});
  let watchdog = setTimeout(abort, LONGEST_SILENCE_MILLISECONDS);
  try {
    const {body} = await call('events', {signal: stream.signal});
    const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = '';
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, LONGEST_SILENCE_MILLISECONDS);
      const events = (unfinished + piece.value).split('\n\n');
      unfinished = events.pop() ?? '';
      for (const lines of events.map((event) => event.split('\n'))) {
        const [name, data] = ['event: ', 'data: '].map((key) => lines.find((line) => line.startsWith(key))?.slice(key.length));
        if (name && data) onEvent(name, JSON.parse(data));
      }
    }
  } finally {
    clearTimeout(watchdog);
    abort();
  }
}

function stopFollowing() {
  following?.abort();
}

/**
 * @param {(name: string, data: Reply) => void} onEvent
 * @param {(problem: any) => void} onBreak Called each time that the stream ends or cannot be opened.
 */
async function follow(onEvent, onBreak) {
  stopFollowing();
  const {signal} = following = new AbortController();
  while (!signal.aborted) {
    const problem = await readEvents(signal, onEvent).catch((error) => error);
    if (!signal.aborted) onBreak(problem);
    await new Promise((resolve) => { setTimeout(resolve, RECONNECT_MILLISECONDS); });
  }
}
