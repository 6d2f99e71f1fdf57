// families.js - a family of metrics as a table, with a row for each member.

/**
 * For the menu: what has values, and the families. Members are reached from their tables.
 * @type {(results: Reply) => string[]}
 */
function metricChoices(results) {
  /** @type {Reply[]} */
  const entries = results.configurations;
  const names = Object.entries(results.metrics).flatMap(([name, {family}]) => [
    family,
    (name === results.metric || name === results.primary || (!family && entries.some((entry) => entry.metrics[name]))) && name,
  ]);
  return [...new Set([...names.filter(Boolean), results.metric])];
}

/** @type {(results: Reply, family: Reply, sheet: Reply) => string} */
function familyNote(results, family, {reference, largest, columns, lost, uncovered, work, lost_by: lostBy}) {
  const whole = lostBy === 'primary' ? results.primary : 'the members together';
  return [
    `Medians; ${family.better} is better.`,
    reference && columns.length > 1 && `The reference is ${reference}.`,
    lost && `Shares are of the ${quantity(lost.value, family.unit)} that ${whole} lost against ideal scaling at ${largest}. ` +
      'Timers may overlap or leave gaps, so they need not add up to 100%.',
    work && `The ideal allows for ${Number(work.toPrecision(3))} times the work.`,
    uncovered && `Of the loss, ${Math.round(100 * uncovered.value)}% is in none of these timers.`,
    lostBy && !lost && `The runs show no clear loss against ideal scaling for ${whole}, so there are no shares.`,
  ].filter(Boolean).join(' ');
}

/**
 * Says what is left out, and leads to it.
 * @type {(results: Reply, family: Reply, parts: (string | false)[]) => Content}
 */
function familyRest(results, {name}, parts) {
  const words = parts.filter(Boolean).join(' and ');
  if (!words) return null;
  return element('p.note', null, IS_REPORT
    ? [`For ${words}: `, element('code', null, `campaignctl results ${results.id} --metric ${name}`)]
    : linkHere({metric: name}, `Show ${words} of ${name}`));
}

/**
 * So that what rounds to 0 has no sign.
 * @type {(share: Reply) => Reply}
 */
const wholePercents = (share) => Object.fromEntries(
  Object.entries(share).map(([end, value]) => [end, value && (Math.abs(value) <= 0.005 ? 0 : value)]));

/** @type {(results: Reply, family: Reply, sheet: Reply) => HTMLElement} */
function familyCard(results, family, sheet) {
  /** @type {{columns: Reply[], rows: Reply[]}} */
  const {columns, rows} = sheet;
  const medians = rows.flatMap(({cells}) => cells).map(({median}) => median && {value: median.value});
  const notation = notationFor(medians, family.unit);
  /** @type {Column[]} */
  const figures = columns.flatMap(({name, label, n}, i) => [
    {title: label, kind: 'number', cell: ({cells: {[i]: cell}}) =>
      [written(notation, cell.median?.value), cell.n > 0 && cell.n < n && faint(` in ${cell.n} of ${n} runs`)]},
    {title: family.is_speed ? 'Speed-up' : 'Gain', kind: 'number', cell: ({cells}) =>
      (!sheet.largest || name === sheet.largest) && estimateText(RATIO, cells[i].speedup)},
  ]);
  return card(sheet.label ? `${family.name} for ${sheet.label}` : family.name, familyNote(results, family, sheet), table([
    {title: 'Member', kind: 'name', cell: ({name}) => (IS_REPORT ? name : linkHere({metric: `${family.name}.${name}`}, name))},
    ...figures,
    {title: 'Share of loss', kind: 'number', cell: ({share}) => share && estimateText(EFFICIENCY, wholePercents(share))},
  ], rows), familyRest(results, family, [
    sheet.more_rows > 0 && counted(sheet.more_rows, 'more member'),
    sheet.more_columns > 0 && counted(sheet.more_columns, 'more configuration'),
  ]));
}

/** @type {(results: Reply) => HTMLElement | null} */
function familyCards(results) {
  /** @type {Reply[]} */
  const families = results.families;
  const cards = families.flatMap((family) => [
    ...family.tables.map((/** @type {Reply} */ sheet) => familyCard(results, family, sheet)),
    familyRest(results, family, [family.more_tables > 0 && counted(family.more_tables, 'further table')]),
  ]).filter(Boolean);
  return cards.length ? element('div.stack', null, cards) : null;
}
