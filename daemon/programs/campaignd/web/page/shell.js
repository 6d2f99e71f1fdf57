// shell.js - starts the page, picks the view that the address names, and keeps it up to date.

/** @typedef {{title: string, blocks: Block[], campaign?: number}} View With `campaign`, only its events matter. */

const LEAST_REFRESH_MILLISECONDS = 400;
/** However large a campaign is, an open page keeps the daemon busy for a fifth of the time at most. */
const REST_PER_REFRESH = 4;

const viewArea = /** @type {HTMLElement} */ (document.getElementById('view'));
const page = {
  /** @type {Reply} */ health: null,
  /** @type {View | null} */ view: null,
  /** @type {string | null} */ path: null,
  /** @type {number | null} */ lostAt: null,
  turn: 0, isStale: false, isRefreshing: false, isPressed: false, refusal: '',
};

const mayWrite = () => page.health?.scope === 'write';

/** @type {(title: string, actions?: Content) => Block} */
const titleBlock = (title, actions) => block('title', [title, mayWrite()], () =>
  element('header.title', null, element('h1', null, title), element('div.actions', null, actions)));

/** @type {(label: string, tabs: [string, string, boolean][]) => HTMLElement} */
const tabList = (label, tabs) => element('nav', {'aria-label': label},
  tabs.map(([words, href, isCurrent]) => element('a', {href, 'aria-current': isCurrent && 'page'}, words)));

function showFrame() {
  const section = currentPlace().path[0] ?? 'campaigns';
  const {health, lostAt} = page;
  const sections = [['Campaigns', 'campaigns'], ['Compare', 'compare'], ['History', 'experiments'], ['Submit', 'submit']];
  present(/** @type {HTMLElement} */ (document.getElementById('masthead')), [
    block('brand', null, () => element('a.brand', {href: '#/'}, element('img', {src: 'assets/icon.svg', alt: ''}), 'campaignd')),
    block('sections', [section, !health], () => health &&
      tabList('Sections', sections.map(([words, name]) => [words, addressOf([name]), name === section]))),
    block('connection', [health, lostAt], () => element('div.actions', null,
      health && element(`span.connection.${lostAt ? '' : 'live'}`, {title: `campaignd ${health.version} on ${health.host}`},
        lostAt ? 'Disconnected' : 'Live', !mayWrite() && ' · read only'), themeButton())),
  ]);
  present(/** @type {HTMLElement} */ (document.getElementById('outage')), [block('outage', lostAt, () => (lostAt ? notice('warning',
    `No updates since ${moment(lostAt)}, so this may be out of date. Trying again; jobs go on meanwhile. ` +
    'If the daemon was restarted, run campaignctl dashboard again.') : null))]);
}

/** @returns {View} */
function signInView() {
  const token = element('input', {type: 'password', name: 'token', required: true, autocomplete: 'off', pattern: '.*campaign_\\w+\\s*'});
  const signIn = (/** @type {Event} */ event) => {
    event.preventDefault();
    sessionStorage.setItem('token', /campaign_\w+/.exec(token.value)?.[0] ?? '');
    connect();
  };
  return {title: 'Sign in', blocks: [block('sign-in', page.refusal, () => element('form.card.sign-in', {onsubmit: signIn},
    element('h1', null, 'This page needs a token'),
    page.refusal && notice('error', sentence(page.refusal)),
    element('p', null, 'Run ', element('code', null, 'campaignctl dashboard'), ' on the login node, and paste what it prints.'),
    labelled('Token, or the whole address', token), controls(element('button.primary', null, 'Open'))))]};
}

/** @type {(problem: any) => View} */
function problemView(problem) {
  if (!(problem instanceof Problem)) console.error(problem);
  const title = problem.status === 404 ? 'Not found' : 'This cannot be shown';
  return {title, blocks: [block('problem', problem.message, () =>
    emptyState(title, sentence(problem.message), ' ', element('a', {href: '#/'}, 'All campaigns')))]};
}

/** @param {string} refusal */
function signOut(refusal) {
  sessionStorage.removeItem('token');
  stopFollowing();
  Object.assign(page, {refusal, health: null, lostAt: null});
}

/**
 * @param {(part: View) => void} showEarly For the top of a view whose rest takes longer.
 * @returns {Promise<View>}
 */
async function loadView(showEarly) {
  const {path: [section = 'campaigns', name, tab], query} = currentPlace();
  if (!currentToken()) return signInView();
  page.health ??= await read(['health']);
  if (section === 'campaigns') return name ? campaignView(name, tab, query, showEarly) : listView(query);
  if (section === 'experiments') return name ? historyView(name, query) : experimentsView(query);
  if (section === 'compare') return compareView(query);
  if (section === 'submit') return submitView(query);
  throw new Problem(404, 'there is no such page');
}

/** @param {View} view */
function display(view) {
  const path = currentPlace().path.join('/');
  document.title = `${view.title} · campaignd`;
  showFrame();
  present(viewArea, view.blocks);
  showRun(view.campaign);
  viewArea.removeAttribute('aria-busy');
  if (path !== page.path && page.path !== null) {
    scrollTo(0, 0);
    if (!viewArea.contains(document.activeElement)) viewArea.focus({preventScroll: true});
  }
  Object.assign(page, {view, path});
}

async function showView() {
  const turn = ++page.turn;
  const hasMoved = currentPlace().path.join('/') !== page.path;
  if (hasMoved) viewArea.setAttribute('aria-busy', 'true');
  const view = await loadView((part) => hasMoved && turn === page.turn && display(part)).catch((problem) => {
    if (problem.status === 401) signOut(problem.message);
    if (problem.status === 0 && !hasMoved) return page.view ?? problemView(problem);
    return problem.status === 401 ? signInView() : problemView(problem);
  });
  if (turn === page.turn) display(view);
}

async function refresh() {
  page.isStale = true;
  if (page.isRefreshing) return;
  page.isRefreshing = true;
  while (page.isStale) {
    const start = performance.now();
    // A link that is replaced between press and release would lose its click.
    if (!page.isPressed) {
      page.isStale = false;
      keptReplies.clear();
      await showView().catch(console.error);
    }
    const rest = Math.max(LEAST_REFRESH_MILLISECONDS, REST_PER_REFRESH * (performance.now() - start));
    await new Promise((resolve) => { setTimeout(resolve, rest); });
  }
  page.isRefreshing = false;
}

/** @type {(name: string, data: Reply) => void} */
function onEvent(name, data) {
  page.lostAt = null;
  if (name === 'resync' || !page.view?.campaign || page.view.campaign === data.id) refresh();
  else keptReplies.clear();
}

/** @param {any} problem */
function onBreak(problem) {
  if (problem?.status === 401) signOut(problem.message);
  else page.lostAt ??= Date.now() / 1000;
  showFrame();
  if (!page.view || !currentToken()) showView();
}

/** A hidden tab gives up its stream, since a browser has only six connections for all of them. */
function connect() {
  stopFollowing();
  if (currentToken() && !document.hidden) follow(onEvent, onBreak);
  if (!currentToken()) showView();
}

addEventListener('DOMContentLoaded', () => {
  takeToken();
  shareToken(connect);
  showFrame();
  viewArea.setAttribute('aria-busy', 'true');
  connect();
  document.addEventListener('visibilitychange', connect);
  addEventListener('hashchange', () => (takeToken() ? location.reload() : showView()));
  for (const name of ['pointerdown', 'pointerup', 'pointercancel', 'pointermove'])
    addEventListener(name, (/** @type {any} */ event) => { page.isPressed = event.buttons === 1 && event.target.matches?.('a, a *, button, canvas'); });
  addEventListener('keydown', (event) => {
    const search = /** @type {HTMLElement | null} */ (viewArea.querySelector('input[type=search]'));
    if (event.key !== '/' || !search || document.activeElement?.matches('input, textarea, select')) return;
    event.preventDefault();
    search.focus();
  });
});
