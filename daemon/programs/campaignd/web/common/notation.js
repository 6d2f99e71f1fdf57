// notation.js - figures in the units and digits that people read. It never changes one.

/** @typedef {{value: number, low?: number | null, high?: number | null}} Estimate */
/** @typedef {{unit: string, divisor: number, decimals: number}} Notation */

const UNKNOWN = '–';
/** @type {Map<string | null, [string, number][]>} */
const MULTIPLES = new Map([
  ['s', [['ns', 1e-9], ['µs', 1e-6], ['ms', 1e-3], ['s', 1]]],
  ['B', [['B', 1], ['KiB', 2 ** 10], ['MiB', 2 ** 20], ['GiB', 2 ** 30], ['TiB', 2 ** 40]]],
]);
const RATIO = {unit: '×', divisor: 1, decimals: 2};
const SHARE = {unit: '%', divisor: 0.01, decimals: 1};

/** @type {(summary: Reply) => Estimate | null} */
const medianOf = (summary) => summary && {value: summary.median, low: summary.low, high: summary.high};

/** @type {(step: number) => number} */
const decimalsFor = (step) => (step > 0 ? Math.min(Math.max(Math.ceil(-Math.log10(step) - 1e-6), 0), 12) : 0);

/**
 * One notation for them all, with three significant digits, or up to five if an interval's ends
 * differ only there.
 * @param {(Estimate | null)[]} estimates
 * @param {string | null} unit
 * @returns {Notation}
 */
function notationFor(estimates, unit) {
  const known = /** @type {Estimate[]} */ (estimates.filter((estimate) => estimate?.value));
  const sizes = known.map(({value}) => Math.abs(value)).sort((a, b) => a - b);
  const multiple = MULTIPLES.get(unit)?.filter(([, size]) => size <= sizes[sizes.length - 1]).pop();
  const [name, divisor] = multiple ?? [unit ?? '', 1];
  const least = decimalsFor(sizes[0] / divisor / 100);
  const decimals = known.reduce(
    (most, {low, high}) => Math.max(most, decimalsFor(((high ?? NaN) - (low ?? NaN)) / divisor)), least);
  return {unit: name, divisor, decimals: name === 'B' ? 0 : Math.min(decimals, least + 2)};
}

/** @type {(notation: Notation, value?: number | null) => string} */
function digits({divisor, decimals}, value) {
  if (value == null) return UNKNOWN;
  const scaled = value / divisor;
  const plain = Math.abs(scaled) < 1e7 && (decimals < 9 || !scaled);
  const text = plain ? scaled.toFixed(decimals) : scaled.toExponential(3);
  return text.replace(/^-(?=[0.]*$)/, '').replace(/^-/, '−');
}

/** @type {(notation: Notation, value?: number | null) => string} */
function written(notation, value) {
  const gap = /^[×%]?$/.test(notation.unit) ? '' : '\u00a0';
  return value == null ? UNKNOWN : digits(notation, value) + gap + notation.unit;
}

/** @type {(notation: Notation, estimate: Estimate | null) => string} */
const interval = (notation, estimate) => (estimate?.low == null || estimate.high == null ? ''
  : `[${digits(notation, estimate.low)}, ${digits(notation, estimate.high)}]`);

/** @type {(value: number | null, unit: string | null) => string} */
const quantity = (value, unit) => (value == null ? UNKNOWN : written(notationFor([{value}], unit), value));

/** @type {(notation: Notation, value: number | null) => string} */
const signed = (notation, value) => ((value ?? 0) > 0 ? '+' : '') + written(notation, value);

/** For round numbers, such as an axis has. @type {(value: number) => string} */
const rounded = (value) => String(Number(value.toPrecision(6))).replace(/^-/, '−');

/** @type {(fraction: number) => string} */
const percent = (fraction) => `${rounded(fraction * 100)}%`;

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(hours: number | null) => string} */
function coreHours(hours) {
  if (hours == null) return UNKNOWN;
  if (hours > 0 && hours < 0.001) return '< 0.001';
  return hours.toLocaleString('en', hours < 10 ? {maximumSignificantDigits: 2} : {maximumFractionDigits: 0});
}

/** @type {(seconds: number) => string} */
function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** In the reader's time zone. @type {(time: number | null) => string} */
function moment(time) {
  if (time == null) return UNKNOWN;
  const offset = new Date(time * 1000).getTimezoneOffset() * 60;
  return new Date((time - offset) * 1000).toISOString().slice(0, 16).replace('T', '\u00a0');
}

/** Any value of a reply, on one line. @type {(value: Reply) => string} */
function listed(value) {
  if (Array.isArray(value)) return value.map(listed).join(', ');
  if (value == null || typeof value !== 'object') return String(value ?? '');
  return Object.entries(value).filter(([, member]) => member != null && member !== false)
    .map(([key, member]) => `${key}=${listed(member)}`).join(' ');
}

/** Messages start in lower case, and some with a name, which must stay. @type {(text: string) => string} */
const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/([^.?!])$/, '$1.');
