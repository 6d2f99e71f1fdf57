// scaling.js - speed-up and efficiency over the scale, and the model fitted to them.

/** @type {(entry: Reply) => Map<string, string>} */
const termsOf = (entry) => new Map(
  Object.entries({...(entry.variant != null && {variant: entry.variant}), ...entry.parameters})
    .map(([name, value]) => [name, String(value)]));

/**
 * The series that have several scales, each named by the terms that set it apart.
 * @param {Reply} results
 * @returns {{label: string, entries: Reply[]}[]}
 */
function scalingSeries(results) {
  /** @type {Reply[]} */
  const all = results.configurations;
  /** @type {(entries: Reply[]) => string[]} */
  const sharedTerms = (entries) => {
    const terms = entries.map(termsOf);
    return [...terms[0]].filter(([name, value]) => terms.every((other) => other.get(name) === value))
      .map(([name, value]) => (name === 'variant' ? value : `${name}=${value}`));
  };
  const everywhere = sharedTerms(all);
  return [...grouped(all, ({series}) => series).values()].map((entries) => ({
    label: sharedTerms(entries).filter((term) => !everywhere.includes(term)).join(' ') || 'Measured',
    entries: entries.filter(({efficiency}) => efficiency).sort((a, b) => a.scale - b.scale),
  })).filter(({entries}) => new Set(entries.map(({scale}) => scale)).size > 1);
}

/** @type {(study: Study) => HTMLElement | null} */
function scalingCharts({results, chosen}) {
  const series = scalingSeries(results);
  if (!series.length) return null;
  const isCrowded = series.length > PALETTE_SIZE;
  const lead = series.find(({entries}) => entries[0].series === chosen.series) ?? series[0];
  const scales = [...new Set(series.flatMap(({entries}) => entries.map(({scale}) => scale)))].sort((a, b) => a - b);
  const type = scales[scales.length - 1] / scales[0] > 8 ? 'logarithmic' : 'linear';
  const x = () => axis(results.over ?? 'cores', rounded, ticksAt(scales, type));

  /** @type {(figure: (entry: Reply) => Reply, notation: Notation) => ChartPart[]} */
  const lines = (figure, notation) => series.flatMap((one, i) => {
    const points = one.entries.map((entry) => ({
      x: entry.scale, y: figure(entry).value, low: figure(entry).low, high: figure(entry).high,
      tip: `${entry.name}\n${written(notation, figure(entry).value)} ${interval(notation, figure(entry))}`,
      go: {configuration: entry.name, zoom: null},
    }));
    if (isCrowded && one !== lead)
      return dots('', points, `${themeColour('faint')}55`, {showLine: true, borderWidth: 1, pointRadius: 2, order: 4});
    const style = isCrowded ? 0 : i;
    return bandedLine(one.label, points, themeColour(seriesColour(style)), {pointStyle: SHAPES[style % SHAPES.length]});
  });

  // The ideal is the speed-up at full efficiency, which differs between series that start apart.
  const ideals = [...grouped(isCrowded ? [lead] : series, ({entries}) => entries[0].scale).values()].map((same) =>
    same.flatMap(({entries}) => entries).sort((a, b) => a.scale - b.scale)
      .map((entry) => ({x: entry.scale, y: entry.speedup.value / entry.efficiency.value})));
  const speedups = () => pointChart(
    [...lines(({speedup}) => speedup, RATIO), ...ideals.map((points, i) => guideLine(i ? '' : 'Ideal', points))], x(),
    axis('speed-up', (value) => `${rounded(value)}×`,
      type === 'linear' ? {beginAtZero: true, grace: '3%'} : doublings(1)));
  const efficiencies = () => pointChart(
    [...lines(({efficiency}) => efficiency, SHARE), guideLine('Ideal', scales.map((scale) => ({x: scale, y: 1})))], x(),
    axis('efficiency', percent, {beginAtZero: true, suggestedMax: 1.05}));
  // In weak scaling the speed-up is the efficiency again, so the metric itself takes its place.
  const {unit, total} = results.metrics[results.metric];
  /** @type {(entry: Reply) => Estimate | null} */
  const median = (entry) => medianOf(entry.metrics[results.metric]);
  const notation = notationFor(results.configurations.map(median), unit);
  const medians = () => pointChart(lines(median, notation), x(), metricAxis(results.metric, notation, {beginAtZero: true, grace: '5%'}));
  const [title, describe] = results.scaling === 'weak' && !total ? ['Median', medians] : ['Speed-up', speedups];
  return sideBySide(
    card(title, `Of ${results.metric}. Bands are ${percent(results.confidence)} intervals.`,
      chart(`${title} by scale; the table of configurations has the figures`, describe)),
    card('Efficiency', [`In ${results.scaling} scaling.`, isCrowded && ' Click a point to bring its series forward.'],
      chart('Efficiency by scale; the table of configurations has the figures', efficiencies)));
}

/** @type {(study: Study) => HTMLElement | null} */
function adviceTable({results}) {
  if (!results.advice.length) return null;
  const labels = new Map(scalingSeries(results).map(({label, entries}) => [entries[0].series, label]));
  const {unit} = results.metrics[results.metric];
  const note = 'Fitted to the medians. The next doubling is a rule of thumb, not a measurement.';
  return card('Scaling model', note, table([
    {title: 'Series', kind: 'name', cell: ({series}) => labels.size > 1 && labels.get(series)},
    {title: 'Model', cell: ({model, fits_well: fits, error}) => [model === 'amdahl' ? 'Amdahl' : 'Logarithmic',
      faint(`, ${fits ? 'fits' : 'fits poorly'} (off by ${error == null ? UNKNOWN : percent(error)})`)]},
    {title: 'Serial fraction', kind: 'number', cell: ({serial_fraction: serial}) => serial?.value != null &&
      withInterval(percent(serial.value), `[${percent(serial.low)}, ${percent(serial.high)}]`)},
    {title: `Largest at ${percent(results.efficiency_target)} efficiency`, cell: (advice) => advice.largest_efficient?.name},
    {title: 'Slows after', cell: (advice) => advice.slows_after?.name},
    {title: 'Next doubling', kind: 'number', cell: ({estimate}) =>
      estimate && [faint(`at ${estimate.scale}: `), estimateText(notationFor([estimate], unit), estimate)]},
  ], results.advice));
}
