// dom.js - makes elements. Strings only ever become text nodes and attribute values.
// The build joins the scripts of a folder in the order of their names, in one global scope.

/** @typedef {any} Reply A part of a reply of the API. */
/** @typedef {Node | string | number | null | undefined | false | unknown[]} Content */
/**
 * A part of a view. It is built again only when its inputs change.
 * @typedef {{name: string, inputs: unknown, build: () => HTMLElement | null}} Block
 */

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex]';

/**
 * Shows control characters as their symbols, and lets no text reverse its neighbours.
 * @param {string} text
 * @returns {string}
 */
function printable(text) {
  return text.replace(/\r\n?/g, '\n')
    .replace(/[\0-\x08\x0b-\x1f]/g, (code) => String.fromCharCode(0x2400 + code.charCodeAt(0)))
    .replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '\ufffd');
}

/**
 * @param {HTMLElement} parent
 * @param {Content} content
 */
function append(parent, content) {
  if (Array.isArray(content)) content.forEach((part) => append(parent, /** @type {Content} */ (part)));
  else if (content instanceof Node) parent.append(content);
  else if (content || content === 0) parent.append(printable(String(content)));
}

/**
 * @param {string} selector A tag and its classes, such as "td.number".
 * @param {Record<string, any> | null} [attributes] Functions listen, and `style` is an object.
 * @param {...Content} content
 * @returns {any}
 */
function element(selector, attributes, ...content) {
  const [tag, ...classes] = selector.split('.').filter(Boolean);
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === 'function') made.addEventListener(name.slice('on'.length), value);
    else if (name === 'style') Object.assign(made.style, value);
    else if (value != null && value !== false) made.setAttribute(name, value === true ? '' : value);
  }
  append(made, content);
  return made;
}

/**
 * @param {string} name
 * @param {unknown} inputs
 * @param {Block['build']} build
 * @returns {Block}
 */
function block(name, inputs, build) {
  return {name, inputs, build};
}

/**
 * Puts a block in its predecessor's place, with what the reader had opened, scrolled and focused.
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function succeed(old, fresh) {
  /** @type {(root: HTMLElement, selector: string) => any[]} */
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const focus = all(old, FOCUSABLE).indexOf(document.activeElement);
  const opened = all(old, 'details').map((details) => details.open);
  const scrolled = all(old, '.scroll').map((box) => [box.scrollLeft, box.scrollTop]);
  all(fresh, 'details').forEach((details, i) => { details.open = opened[i] ?? details.open; });
  old.replaceWith(fresh);
  all(fresh, '.scroll').forEach((box, i) => scrolled[i]?.some(Boolean) && box.scrollTo(...scrolled[i]));
  if (focus >= 0 && !fresh.contains(document.activeElement))
    all(fresh, FOCUSABLE)[focus]?.focus({preventScroll: true});
}

/** @type {WeakMap<Element, {name: string, key: string}>} */
const shownBlocks = new WeakMap();

/**
 * Makes the container show these blocks, and leaves alone those that have not changed.
 * @param {HTMLElement} container
 * @param {Block[]} blocks
 */
function present(container, blocks) {
  const names = new Set(blocks.map(({name}) => name));
  const shown = new Map();
  for (const child of [...container.children]) {
    const name = shownBlocks.get(child)?.name ?? '';
    if (names.has(name)) shown.set(name, child);
    else child.remove();
  }
  let next = container.firstElementChild;
  for (const {name, inputs, build} of blocks) {
    const key = JSON.stringify(inputs ?? null);
    let node = shown.get(name);
    if (!node || shownBlocks.get(node)?.key !== key) {
      const fresh = build() ?? element('div', {hidden: true});
      fresh.dataset.block = name;
      shownBlocks.set(fresh, {name, key});
      if (node) succeed(node, fresh);
      else container.insertBefore(fresh, next);
      node = fresh;
    }
    next = node.nextElementSibling;
  }
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
