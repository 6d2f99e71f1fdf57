// location.js - all that a view shows is named in the fragment, so every address can be shared.

/** @typedef {Record<string, string | number | null | undefined>} Query Empty values are left out. */

/** @returns {{path: string[], query: Record<string, string>}} */
function currentPlace() {
  const [path, ...query] = location.hash.slice(1).split('?');
  /** @type {(part: string) => string} */
  const decode = (part) => new URLSearchParams(`part=${part}`).get('part') ?? '';
  return {
    path: path.split('/').filter(Boolean).map(decode),
    query: Object.fromEntries(new URLSearchParams(query.join('?'))),
  };
}

/**
 * @param {(string | number)[]} path
 * @param {Query} [query]
 * @returns {string}
 */
function pathWith(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return path.map(encodeURIComponent).join('/') + (search && `?${search}`);
}

/** @type {(path: (string | number)[], query?: Query) => string} */
const addressOf = (path, query) => `#/${pathWith(path, query)}`;

/**
 * The present address, with some of its query changed.
 * @param {Query} changes
 * @returns {string}
 */
function addressHere(changes) {
  const {path, query} = currentPlace();
  return addressOf(path, {...query, ...changes});
}

/** @param {Query} changes */
function goHere(changes) {
  location.hash = addressHere(changes);
}

/**
 * A link that changes the query as it is when followed, which may be long after it was made.
 * @param {Query} changes
 * @param {Content} content
 * @param {Record<string, any>} [attributes]
 * @returns {HTMLElement}
 */
function linkHere(changes, content, attributes) {
  const link = element('a', {
    ...attributes, href: addressHere(changes), onclick: () => { link.href = addressHere(changes); },
  }, content);
  return link;
}

/** A report has no daemon to ask about single runs. */
const IS_REPORT = document.body.classList.contains('report');

/** @type {(run: number) => Content} */
const runLink = (run) => (IS_REPORT ? `Run ${run}` : linkHere({run}, `Run ${run}`));
