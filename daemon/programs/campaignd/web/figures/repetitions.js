// repetitions.js - single runs: all of them in order, the outliers, and one configuration's spread.

/** Beyond this many runs, they are drawn as one cloud. */
const MANY_RUNS = 1000;

/** A tip is written only when it is asked for, as there may be tens of thousands. */
class RunPoint {
  /**
   * @param {Study} study
   * @param {Reply} samples Of one configuration.
   * @param {number} index
   * @param {number} x
   * @param {number} y
   */
  constructor(study, samples, index, x, y) {
    this.study = study;
    this.samples = samples;
    this.index = index;
    this.run = samples.runs[index];
    this.x = x;
    this.y = y;
  }

  get tip() {
    const {samples, index} = this;
    return `Run ${this.run}: ${samples.name}, repetition ${samples.repetitions[index]}\n` +
      `${written(this.study.notation, samples.values[index])}, ${signed(SHARE, samples.deviations[index])} from the median`;
  }

  get go() {
    return IS_REPORT ? undefined : {run: this.run};
  }
}

/**
 * Ordinary runs in their groups, and the outliers of all groups as one more.
 * @param {Study} study
 * @param {{label: string, points: RunPoint[]}[]} groups
 * @returns {ChartPart[]}
 */
function runDots({outliers}, groups) {
  const flagged = new Set(outliers.outliers.map((/** @type {Reply} */ {run}) => run));
  const all = groups.flatMap(({points}) => points);
  const odd = all.filter(({run}) => flagged.has(run));
  const isDense = all.length > MANY_RUNS;
  /** @type {(points: RunPoint[]) => RunPoint[]} */
  const inOrder = (points) => points.sort((a, b) => a.x - b.x);
  /** @type {(points: RunPoint[]) => RunPoint[]} */
  const ordinary = (points) => points.filter(({run}) => !flagged.has(run));
  return [
    ...isDense ? [dots('Run', [], `${themeColour(seriesColour(0))}90`, {cloud: ordinary(all), order: 1})]
      : groups.map(({label, points}, i) => dots(points.length ? label : '', inOrder(ordinary(points)),
        themeColour(seriesColour(i)), {pointRadius: 3.5, pointStyle: SHAPES[i % SHAPES.length], order: 1})),
    dots(odd.length ? 'Outlier' : '', inOrder(odd), themeColour('bad'), {
      pointStyle: 'crossRot', pointRadius: isDense ? 3 : 6, pointHoverRadius: 8,
      pointBorderWidth: isDense ? 1 : 2, pointHoverBorderWidth: 2,
    }),
  ];
}

/** @type {(study: Study) => HTMLElement | null} */
function runOrderCard(study) {
  const {samples, outliers, metric} = study;
  /** @type {{label: string, points: RunPoint[]}[]} */
  let groups = samples.configurations.map((/** @type {Reply} */ one) => ({
    label: one.name,
    points: one.runs.flatMap((/** @type {number} */ run, /** @type {number} */ i) =>
      (one.deviations[i] == null ? [] : new RunPoint(study, one, i, run, one.deviations[i]))),
  }));
  if (groups.length > PALETTE_SIZE) groups = [{label: 'Run', points: groups.flatMap(({points}) => points)}];
  const describe = () => pointChart(runDots(study, groups), wholeAxis('run', {bounds: 'data', min: 0}),
    axis('from the median', (value) => (value > 0 ? '+' : '') + percent(value), {suggestedMin: -0.01, suggestedMax: 0.01}));
  const note = [`Each run's ${metric} against the median of its configuration. Outliers are marked, and still count.`,
    !IS_REPORT && ' Click a run for its command and output.',
    samples.next && ` There are too many runs to draw: these are the first ${samples.configurations.length} configurations.`];
  return card('Every run, in order', note, chart('Every run in order; the outliers are listed below', describe),
    outliers.outliers.length > 0 && [element('h3', null, counted(outliers.outliers.length, 'outlier')), table([
      {title: 'Run', cell: ({run}) => runLink(run)},
      {title: 'Configuration', kind: 'name', cell: ({configuration}) => configuration},
      {title: metric, kind: 'number', cell: ({value, median}) =>
        written(notationFor([{value: median, low: Math.min(value, median), high: Math.max(value, median)}], study.unit), value)},
      {title: 'From the median', kind: 'number', cell: ({deviation}) =>
        (deviation == null ? UNKNOWN : (deviation > 0 ? '+' : '') + percent(deviation))},
      {title: 'Nodes', kind: 'name', cell: ({nodes}) => listed(nodes)},
      {title: 'What set it apart', kind: 'wide', cell: ({cause}) => cause},
    ], outliers.outliers)],
    outliers.excluded.length > 0 && [element('h3', null, 'Excluded from all figures'), table([
      {title: 'Run', cell: ({run}) => runLink(run)},
      {title: 'Configuration', kind: 'name', cell: ({configuration}) => configuration},
      {title: 'Reason', kind: 'wide', cell: ({reason}) => reason},
    ], outliers.excluded)]);
}

/** @type {(study: Study, summary: Reply) => ChartPart} */
function histogram({metric, unit}, {histogram: {from, width, counts}}) {
  const notation = notationFor([{value: from + width, low: from, high: from + width}], unit);
  /** @type {(bin: number) => string} */
  const range = (bin) => `${digits(notation, from + bin * width)} to ${written(notation, from + (bin + 1) * width)}`;
  return {
    type: 'bar',
    data: {
      labels: counts.map((/** @type {number} */ _, /** @type {number} */ bin) => digits(notation, from + (bin + 0.5) * width)),
      datasets: [{label: 'Runs', data: counts, backgroundColor: themeColour(seriesColour(0)), categoryPercentage: 1, barPercentage: 0.94}],
    },
    options: {
      scales: {
        x: {title: metricAxis(metric, notation).title, grid: {display: false}, ticks: {maxRotation: 0, autoSkipPadding: 12}},
        y: wholeAxis('runs', {ticks: {precision: 0}}),
      },
      plugins: {
        legend: {display: false},
        tooltip: {callbacks: {title: (/** @type {ChartPart[]} */ [{dataIndex}]) => range(dataIndex)}},
      },
    },
  };
}

/** @type {(study: Study) => HTMLElement} */
function distributionCharts(study) {
  const {chosen, metric, notation} = study;
  const summary = chosen.metrics[metric];
  if (!summary) return emptyState(`No ${metric} yet`, `No run of ${chosen.name} has given one.`);
  const samples = study.samples.configurations.find((/** @type {Reply} */ {name}) => name === chosen.name);
  const repetitions = () => {
    /** @type {RunPoint[]} */
    const points = samples.values.map((/** @type {number} */ value, /** @type {number} */ i) =>
      new RunPoint(study, samples, i, i + 1, value));
    const ends = [0.5, points.length + 0.5];
    const median = bandedLine('Median', ends.map((x) => ({x, y: summary.median, low: summary.low, high: summary.high})),
      themeColour('faint'), {pointRadius: 0, pointHoverRadius: 0, pointStyle: 'line', pointBorderWidth: 1.5, borderWidth: 1.25, order: 2});
    return pointChart([...runDots(study, [{label: 'Run', points}]), ...median],
      wholeAxis('in run order', {min: ends[0], max: ends[1]}), metricAxis(metric, notation, {grace: '5%'}));
  };
  const {achieved, target} = chosen.precision ?? {};
  const precision = metric === study.results.primary && achieved != null &&
    `, known to ${percent(achieved)}${target ? ` (the target is ${percent(target)})` : ''}`;
  return sideBySide(
    card('Repetitions', [chosen.name, ': median ', estimateText(notation, medianOf(summary)), precision, '.'],
      samples ? chart(`The repetitions of ${chosen.name}`, repetitions) : notice('info', 'There are too many runs to draw.')),
    card('Histogram', `${counted(summary.n, 'run')}, from ${written(notation, summary.min)} to ${written(notation, summary.max)}.`,
      chart(`Histogram of ${metric}`, () => histogram(study, summary))));
}
