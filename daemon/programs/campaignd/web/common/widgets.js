// widgets.js - the parts that every view is made of.

/**
 * A column whose cells are all empty is left out.
 * @typedef {{title: string, cell: (row: Reply) => Content, kind?: 'number' | 'wide' | 'name'}} Column
 */

const MOST_TABLE_ROWS = 250;
/** A longer table scrolls, so its height is known, and its layout can wait until it is seen. */
const ROWS_IN_SIGHT = 20;

/** @type {(title: Content, note: Content, ...content: Content[]) => HTMLElement} */
const card = (title, note, ...content) =>
  element('section.card', null, title && element('h2', null, title), note && element('p.note', null, note), content);

/** @type {(...content: Content[]) => HTMLElement} */
const sideBySide = (...content) => element('div.side-by-side', null, content);

/** @type {(content: Content) => HTMLElement} */
const faint = (content) => element('span.faint', null, content);

/** @type {(text: string) => HTMLElement} */
const listing = (text) => element('pre.scroll', {tabindex: 0}, text);

/** @type {(summary: Content, ...content: Content[]) => HTMLElement} */
const disclosure = (summary, ...content) => element('details', null, element('summary', null, summary), content);

/** @type {(word: string) => HTMLElement} */
const badge = (word) => element('span.badge', {'data-word': word}, word);

/** @type {(tags: string[]) => Content} */
const tagList = (tags) => tags.map((tag) => element('span.tag', null, tag));

/** @type {(kind: 'info' | 'warning' | 'error', ...content: Content[]) => HTMLElement} */
const notice = (kind, ...content) => element(`div.notice.${kind}`, {role: kind === 'error' && 'alert'}, content);

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
const emptyState = (title, ...content) =>
  element('section.card.empty', null, element('h2', null, title), element('p', null, content));

/** @type {(text: string) => HTMLElement} */
const findingCard = (text) => element('section.finding', {'aria-label': 'Finding'}, text);

/**
 * @param {Column[]} columns
 * @param {Reply[]} rows
 * @param {(row: Reply) => boolean} [isChosen]
 * @returns {HTMLElement}
 */
function table(columns, rows, isChosen) {
  const box = element(rows.length > ROWS_IN_SIGHT ? 'div.scroll.table.long' : 'div.scroll.table');
  /** @param {Reply[]} shown */
  const fill = (shown) => {
    const filled = columns.map((column) => ({...column, cells: shown.map(column.cell)}))
      .filter(({cells}) => cells.some((cell) => cell || cell === 0));
    const head = filled.map(({title, kind}) => element(`th.${kind ?? ''}`, {scope: 'col'}, title));
    const body = shown.map((row, i) => element('tr', {'aria-current': isChosen?.(row) && 'true'},
      filled.map(({title, cells, kind}) => element(`td.${kind ?? ''}`, {'data-title': title}, cells[i]))));
    box.replaceChildren(
      element('table', null, element('thead', null, element('tr', null, head)), element('tbody', null, body)));
    append(box, shown.length < rows.length &&
      element('button', {onclick: () => fill(rows)}, `Show all ${counted(rows.length, 'row')}`));
  };
  fill(rows.slice(0, MOST_TABLE_ROWS));
  return box;
}

/**
 * Terms and their values; those without one are left out.
 * @param {[string, Content][]} pairs
 * @returns {HTMLElement}
 */
function facts(pairs) {
  return element('dl.facts', null, pairs.filter(([, value]) => value || value === 0)
    .map(([term, value]) => element('div', null, element('dt', null, term), element('dd', null, value))));
}

/** @type {(value: string, ends: string) => Content} */
const withInterval = (value, ends) => [value, ends && [' ', element('span.interval', null, ends)]];

/** @type {(column: Notation, estimate: Estimate | null) => Content} */
function estimateText(column, estimate) {
  if (estimate?.value == null) return null;
  return withInterval(written(column, estimate.value, estimate), interval(column, estimate));
}

/**
 * Makes small plots, for the cells of a table, of estimates on one axis that includes `origin`.
 * @param {(Estimate | null)[]} estimates
 * @param {number} origin
 * @param {number} [margin] A zone on either side of the origin.
 * @returns {(estimate: Estimate | null, tone?: string) => Content}
 */
function intervalPlots(estimates, origin, margin = 0) {
  const ends = estimates.flatMap((one) => (one?.value == null ? [] : [one.low ?? one.value, one.high ?? one.value]));
  const from = Math.min(origin - 2 * margin, ...ends);
  const span = Math.max(origin + 2 * margin, ...ends) - from || 1;
  /** @type {(name: string, low: number, high: number) => HTMLElement} */
  const stretch = (name, low, high) => element(`i.${name}`,
    {style: {left: `${100 * (low - from) / span}%`, width: `${100 * (high - low) / span}%`}});
  return (one, tone) => one?.value != null && element('span.plot', {'data-word': tone, 'aria-hidden': 'true'},
    margin ? stretch('zone', origin - margin, origin + margin)
      : stretch('bar', Math.min(origin, one.value), Math.max(origin, one.value)),
    stretch('range', one.low ?? one.value, one.high ?? one.value), stretch('dot', one.value, one.value));
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
const labelled = (label, control) => element('label.field', null, element('span', null, label), control);

/**
 * A menu for one name of the address's query.
 * @param {string} label
 * @param {string} name
 * @param {(string | [string, string])[]} choices Values, or values and their words.
 * @param {string | undefined} chosen
 * @param {Query} [resets] What else a choice changes.
 * @returns {HTMLElement}
 */
function chooser(label, name, choices, chosen, resets) {
  const menu = element('select', {name, onchange: () => goHere({...resets, [name]: menu.value})},
    choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
      .map(([value, words]) => element('option', {value, selected: value === chosen}, words)));
  return labelled(label, menu);
}

/** @type {(...content: Content[]) => HTMLElement} */
const controls = (...content) => element('div.toolbar', null, content);

/** @type {(entries: Reply[]) => string[]} */
const namesOf = (entries) => entries.map(({name}) => name);

/**
 * Says each warning once, with the configurations that it concerns.
 * @param {Reply} reply
 * @returns {HTMLElement | null}
 */
function warningList(reply) {
  const SHOWN = 3;
  /** @type {Reply[]} */
  const entries = reply.configurations ?? [];
  /** @type {Reply[]} */
  const all = [...reply.warnings ?? [], ...entries.flatMap(({name, warnings}) =>
    (warnings ?? []).map((/** @type {Reply} */ warning) => ({...warning, configuration: name})))];
  const items = [...grouped(all, ({message}) => message)].map(([message, same]) => {
    const names = same.map(({configuration}) => configuration).filter(Boolean);
    const more = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : '';
    return element('li', null,
      names.length > 0 && [element('b', null, names.slice(0, SHOWN).join('; '), more), ': '],
      names.length ? message : sentence(message));
  });
  if (!items.length) return null;
  const rest = items.splice(SHOWN);
  return notice('warning', element('ul', null, items),
    rest.length > 0 && disclosure(`${counted(rest.length, 'more warning')}`, element('ul.scroll', null, rest)));
}
