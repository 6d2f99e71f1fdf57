// charts.js - what all charts share. Chart.js draws them, if the build had it.

/** @typedef {any} ChartPart Options or data for Chart.js. */
/** @typedef {{x: number, y: number, low?: number | null, high?: number | null, tip?: string, go?: Query}} Point */

/** Shapes tell series apart where colours do not. */
const SHAPES = ['circle', 'rect', 'triangle', 'rectRot'];
const MOST_CHARACTERS_IN_A_LABEL = 40;
/** @type {any} */
const ChartLibrary = Reflect.get(window, 'Chart');

/** Holds a chart for just as long as it is in the document. */
class ChartBox extends HTMLElement {
  /** @type {() => ChartPart} */
  describe = () => ({});
  /** @type {any} */
  chart = null;

  connectedCallback() {
    // Charts are drawn once the whole view is laid out, and not after each block.
    queueMicrotask(() => this.redraw());
  }

  disconnectedCallback() {
    this.chart?.destroy();
  }

  redraw() {
    if (!this.isConnected) return;
    this.chart?.destroy();
    styleCharts();
    this.chart = new ChartLibrary(this.querySelector('canvas'), this.describe());
  }
}
customElements.define('chart-box', ChartBox);

function styleCharts() {
  const {defaults} = ChartLibrary;
  Object.assign(defaults, {
    animation: false, maintainAspectRatio: false, color: themeColour('faint'), borderColor: themeColour('grid'),
  });
  defaults.font.family = themeColour('sans');
  Object.assign(defaults.plugins.legend, {position: 'bottom', align: 'start'});
  Object.assign(defaults.plugins.legend.labels, {usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 14});
  Object.assign(defaults.plugins.tooltip, {
    backgroundColor: themeColour('text'), bodyColor: themeColour('surface'), titleColor: themeColour('surface'),
    displayColors: false, padding: 8,
  });
}

/**
 * @param {string} label What it shows, for those who cannot see it.
 * @param {() => ChartPart} describe Called again when the theme changes.
 * @returns {HTMLElement}
 */
function chart(label, describe) {
  if (!ChartLibrary) {
    return notice('info', 'This chart is missing because campaignd was built without Chart.js. ' +
      'Install libjs-chart.js, or set CAMPAIGN_CHART_JS, and build it again.');
  }
  const box = element('chart-box', null, element('canvas', {role: 'img', 'aria-label': label}));
  return Object.assign(box, {describe});
}

/** @type {(text: string) => string} */
const shortened = (text) => printable(text).replace(/\s+/g, ' ')
  .replace(new RegExp(`^(.{${MOST_CHARACTERS_IN_A_LABEL}}).+`, 'u'), '$1…');

/**
 * @param {string} title
 * @param {(value: number) => string} format
 * @param {ChartPart} [more]
 * @returns {ChartPart}
 */
function axis(title, format, more = {}) {
  return {
    type: 'linear', title: {display: true, text: shortened(title), padding: 0}, grid: {drawBorder: false, tickLength: 0},
    ...more, ticks: {callback: format, maxTicksLimit: 7, maxRotation: 0, padding: 8, includeBounds: false, ...more.ticks},
  };
}

/** An axis for counts, such as of runs. @type {(title: string, more?: ChartPart) => ChartPart} */
const wholeAxis = (title, more) => axis(title, rounded, {ticks: {precision: 0, maxTicksLimit: 11}, ...more});

/** @type {(name: string, notation: Notation, more?: ChartPart) => ChartPart} */
const metricAxis = (name, {unit, divisor}, more) =>
  axis(unit ? `${name} (${unit})` : name, (value) => rounded(value / divisor), more);

/** A logarithmic axis, with ticks at doublings of the unit. @type {(unit: number) => ChartPart} */
const doublings = (unit) => ({
  type: 'logarithmic',
  afterBuildTicks: (/** @type {ChartPart} */ scale) => {
    scale.ticks = [];
    for (let value = unit * 2 ** Math.ceil(Math.log2(scale.min / unit)); value > 0 && value <= scale.max; value *= 2)
      scale.ticks.push({value});
  },
});

/** An axis with a tick at each of the values. @type {(values: number[], type: string) => ChartPart} */
const ticksAt = (values, type) => ({
  type, min: Math.min(...values), max: Math.max(...values), ticks: {maxTicksLimit: 12},
  afterBuildTicks: (/** @type {ChartPart} */ scale) => { scale.ticks = values.map((value) => ({value})); },
});

/**
 * @param {string} label Without one, it is not in the legend.
 * @param {Point[]} data
 * @param {string} colour
 * @param {ChartPart} [more]
 * @returns {ChartPart}
 */
function dots(label, data, colour, more) {
  return {
    label: shortened(label), data, borderColor: colour, backgroundColor: colour, borderWidth: 2,
    pointBorderWidth: 0, pointRadius: 4, pointHoverRadius: 6, pointHitRadius: 4, clip: 8, ...more,
  };
}

/** A dashed line to hold others against. @type {(label: string, data: Point[]) => ChartPart} */
const guideLine = (label, data) => dots(label, data, themeColour('faint'), {
  showLine: true, borderDash: [5, 4], borderWidth: 1.25, pointBorderWidth: 1.5, pointRadius: 0, pointHoverRadius: 0,
  pointHitRadius: 0, pointStyle: 'line', order: 2,
});

/**
 * A line, and a band over the points that have an interval.
 * @param {string} label
 * @param {Point[]} points
 * @param {string} colour
 * @param {ChartPart} [more]
 * @returns {ChartPart[]}
 */
function bandedLine(label, points, colour, more) {
  /** @type {(end: 'low' | 'high', fill: string | false) => ChartPart} */
  const edge = (end, fill) => dots('', points.map((point) => ({x: point.x, y: point[end] ?? NaN})), `${colour}30`,
    {showLine: true, borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, pointHitRadius: 0, fill, order: 3});
  return [dots(label, points, colour, {showLine: true, order: 1, ...more}), edge('low', false), edge('high', '-1')];
}

/**
 * Points show their `tip`, and a click on one changes the address as its `go` says.
 * @param {ChartPart[]} datasets
 * @param {ChartPart} x
 * @param {ChartPart} y
 * @returns {ChartPart}
 */
function pointChart(datasets, x, y) {
  /** @type {(hits: ChartPart[]) => Query | undefined} */
  const target = (hits) => hits.map((hit) => datasets[hit.datasetIndex].data[hit.index].go).find(Boolean);
  return {
    type: 'scatter',
    data: {datasets},
    plugins: datasets[0].cloud ? [cloudPainter] : [],
    options: {
      parsing: false,
      scales: {x, y},
      layout: {padding: {top: 6, right: 8}},
      interaction: {mode: 'nearest', intersect: true},
      onHover: (/** @type {ChartPart} */ event, /** @type {ChartPart[]} */ hits) => {
        event.native.target.style.cursor = target(hits) ? 'pointer' : '';
      },
      onClick: (/** @type {unknown} */ _, /** @type {ChartPart[]} */ hits) => goHere(target(hits) ?? {}),
      plugins: {
        // Hiding a line would leave its band behind.
        legend: {onClick: null, labels: {filter: (/** @type {ChartPart} */ item) => item.text}},
        tooltip: {
          filter: (/** @type {ChartPart} */ item) => item.raw.tip,
          callbacks: {title: () => '', label: (/** @type {ChartPart} */ item) => printable(item.raw.tip).split('\n')},
        },
      },
    },
  };
}
