// profile.js - where the time goes: by category across scales, and by function at one.

/** Each keeps its colour in every chart. A definition's own categories follow. */
const CATEGORIES = ['program', 'MPI', 'math', 'OpenMP', 'memory', 'I/O'];
const LOSSES_SHOWN = 12;

/**
 * @param {Reply[]} entries
 * @returns {Map<string, string>} From each category to the name of its colour.
 */
function categoryColours(entries) {
  const seen = new Set(entries.flatMap(({categories}) => namesOf(categories)));
  const own = [...seen].filter((name) => !CATEGORIES.includes(name) && name !== 'system');
  const spare = [CATEGORIES.length, ...CATEGORIES.flatMap((name, i) => (seen.has(name) ? [] : i))];
  /** @type {[string, string][]} */
  const colours = [];
  CATEGORIES.forEach((name, i) => colours.push([name, seriesColour(i)]));
  own.forEach((name, i) => colours.push([name, seriesColour(spare[i] ?? i)]));
  colours.push(['system', 'neutral']);
  return new Map(colours.filter(([name]) => seen.has(name)));
}

/** @type {(colours: Map<string, string>, category: string) => Content} */
const categoryLabel = (colours, category) =>
  [element('i.swatch', {style: {background: `var(--${colours.get(category) ?? 'neutral'})`}}), category];

/**
 * @param {Reply[]} entries
 * @param {Map<string, string>} colours
 * @param {'seconds' | 'share'} key
 * @returns {HTMLElement}
 */
function categoryChart(entries, colours, key) {
  /** @type {(entry: Reply, category: string) => number} */
  const figure = (entry, category) =>
    entry.categories.find((/** @type {Reply} */ {name}) => name === category)?.[key].median ?? 0;
  const notation = key === 'share' ? SHARE : notationFor(entries.map(({seconds}) => ({value: seconds.median})), 's');
  const box = chart(`Each configuration's ${key} by category`, () => ({
    type: 'bar',
    data: {
      labels: namesOf(entries).map(shortened),
      datasets: [...colours].map(([category, colour]) => ({
        label: shortened(category), data: entries.map((entry) => figure(entry, category)), maxBarThickness: 28,
        backgroundColor: themeColour(colour), borderColor: themeColour('surface'), borderWidth: {right: 1}, pointStyle: 'rect',
      })),
    },
    options: {
      indexAxis: 'y',
      scales: {
        x: key === 'share' ? axis('share', percent, {stacked: true, max: 1}) : metricAxis('CPU time', notation, {stacked: true}),
        y: {stacked: true, grid: {display: false}, ticks: {autoSkip: false}},
      },
      plugins: {tooltip: {callbacks: {
        label: (/** @type {ChartPart} */ {dataset, raw}) => `${dataset.label}: ${written(notation, raw)}`,
      }}},
    },
  }));
  if (ChartLibrary) box.style.height = `${120 + 34 * entries.length}px`;
  return box;
}

/** @type {(colours: Map<string, string>) => Column[]} */
const functionColumns = (colours) => [
  {title: 'Function', kind: 'name', cell: ({name, module}) =>
    [element('code', null, name), ' ', name !== `[${module}]` && element('span.interval', null, module)]},
  {title: 'Category', cell: ({category}) => categoryLabel(colours, category)},
];

/** @type {(loss: Reply, colours: Map<string, string>) => HTMLElement} */
function lossTable(loss, colours) {
  /** @type {Reply[]} */
  const rows = loss.functions.filter((/** @type {Reply} */ {change}) => change > 0).slice(0, LOSSES_SHOWN);
  const notation = finer(notationFor([{value: Math.max(loss.total.before, loss.total.after)}], 's'));
  const plot = intervalPlots(rows.map((row) => ({value: row.efficiency_lost})), 0);
  const note = `CPU time of all ranks together, from ${loss.reference.name} to ${loss.name}, where the CPU efficiency ` +
    `is ${written(SHARE, loss.cpu_efficiency)}. Brackets hold the least and greatest change between runs.`;
  return card('Functions that lose efficiency', note, !rows.length ? notice('info', 'No function took longer.') : table([
    ...functionColumns(colours),
    {title: 'Before', kind: 'number', cell: ({before}) => written(notation, before)},
    {title: 'After', kind: 'number', cell: ({after}) => written(notation, after)},
    {title: 'Growth', kind: 'number', cell: ({change, min, max}) => estimateText(notation, {value: change, low: min, high: max})},
    {title: 'Efficiency lost', kind: 'number', cell: (row) => written(SHARE, row.efficiency_lost)},
    {title: '', kind: 'wide', cell: (row) => plot({value: row.efficiency_lost})},
  ], rows));
}

/** @type {(entry: Reply, colours: Map<string, string>) => HTMLElement} */
function functionTable(entry, colours) {
  /** @type {Reply[]} */
  const rows = entry.functions;
  const notation = finer(notationFor([{value: entry.seconds.median}], 's'));
  /** @type {(row: Reply) => Estimate} */
  const share = ({share: {median, min, max}}) => ({value: median, low: min, high: max});
  const plot = intervalPlots(rows.map(share), 0);
  const note = `${entry.name}: a rank's CPU time, by ${entry.tool}, from ${counted(entry.runs, 'profiled run')} and ` +
    `${entry.profiled_ranks} of ${counted(entry.launched_ranks, 'rank')}.${entry.user_only ? ' The kernel was not sampled.' : ''}`;
  return card('Hottest functions', note, table([
    ...functionColumns(colours),
    {title: 'Own time', kind: 'number', cell: ({seconds}) => written(notation, seconds.median)},
    {title: 'With callees', kind: 'number', cell: ({inclusive}) => inclusive != null && written(notation, inclusive)},
    {title: 'Over ranks', kind: 'number', cell: ({over_ranks: ranks}) => entry.profiled_ranks > 1 && ranks &&
      `${digits(notation, ranks.min)} to ${written(notation, ranks.max)}`},
    {title: 'Share', kind: 'number', cell: (row) => written(SHARE, row.share.median)},
    {title: '', kind: 'wide', cell: (row) => plot(share(row))},
  ], rows));
}

/**
 * By default the largest scale, which has the most to explain.
 * @type {(functions: Reply, wanted: string | undefined) => Reply}
 */
const chosenProfile = ({configurations}, wanted) =>
  configurations.find((/** @type {Reply} */ {name}) => name === wanted) ??
  [...configurations].sort((a, b) => b.scale - a.scale)[0];

/**
 * @param {{functions: Reply, losses: Reply, stacks: Reply}} replies
 * @param {Record<string, string>} query
 * @returns {Block[]}
 */
function profileBlocks({functions, losses, stacks}, query) {
  /** @type {Reply[]} */
  const entries = functions.configurations;
  const chosen = chosenProfile(functions, query.configuration);
  const colours = categoryColours(entries);
  /** @type {(reply: Reply) => Reply} */
  const own = (reply) => reply.configurations.find((/** @type {Reply} */ {name}) => name === chosen.name);
  const data = [functions.id, entries.map(({name, runs}) => [name, runs])];
  const choice = [data, chosen.name];
  return [
    block('categories', data, () => sideBySide(
      card('Time by category', 'CPU time of one rank, with its threads.', categoryChart(entries, colours, 'seconds')),
      card('Share by category', 'Of all the CPU time that was sampled.', categoryChart(entries, colours, 'share')))),
    block('profiled', [namesOf(entries), chosen.name], () =>
      controls(chooser('Configuration', 'configuration', namesOf(entries), chosen.name, {zoom: null}))),
    block('losses', choice, () => (own(losses) ? lossTable(own(losses), colours) : null)),
    block('flame', [choice, query.zoom], () => flameCard(own(stacks), colours, query.zoom)),
    block('functions', choice, () => functionTable(chosen, colours)),
  ];
}
