// notation.js - figures in the units and digits that people read. It never changes one.
// It is the twin of model/notation.h: both must write tests/unit/notation-vectors.json.

/** @typedef {{value: number, low?: number | null, high?: number | null}} Estimate */
/**
 * `base` is the unit of values that are too far apart to share a notation.
 * @typedef {{unit: string, divisor: number, decimals: number, exponent?: number, base?: string}} Notation
 */

const UNKNOWN = '–';
/** @type {Map<string | null, [string, number][]>} */
const MULTIPLES = new Map([
  ['s', [['ns', 1e-9], ['µs', 1e-6], ['ms', 1e-3], ['s', 1]]],
  ['B', [['B', 1], ['KiB', 2 ** 10], ['MiB', 2 ** 20], ['GiB', 2 ** 30], ['TiB', 2 ** 40]]],
  ['B/s', [['B/s', 1], ['kB/s', 1e3], ['MB/s', 1e6], ['GB/s', 1e9], ['TB/s', 1e12]]],
  ['bit/s', [['bit/s', 1], ['kbit/s', 1e3], ['Mbit/s', 1e6], ['Gbit/s', 1e9], ['Tbit/s', 1e12]]],
  ['flop/s', [['flop/s', 1], ['kflop/s', 1e3], ['Mflop/s', 1e6], ['Gflop/s', 1e9], ['Tflop/s', 1e12], ['Pflop/s', 1e15]]],
]);
const RATIO = {unit: '×', divisor: 1, decimals: 2};
const EFFICIENCY = {unit: '%', divisor: 0.01, decimals: 0};
const SHARE = {unit: '%', divisor: 0.01, decimals: 1};

/** @type {(summary: Reply) => Estimate | null} */
const medianOf = (summary) => summary && {value: summary.median, low: summary.low, high: summary.high};

/** @type {(step: number) => number} */
const decimalsFor = (step) => (step > 0 ? Math.min(Math.max(Math.ceil(-Math.log10(step) - 1e-6), 0), 12) : 0);

/** @type {(notation: Notation) => number} */
const scaleOf = ({divisor, exponent = 0}) => divisor * Number(`1e${exponent}`);

/** Those that are known and not 0, in order. @type {(estimates: (Estimate | null)[]) => number[]} */
const sizesOf = (estimates) => estimates.map((one) => Math.abs(one?.value ?? 0)).filter(Boolean).sort((a, b) => a - b);

/** With enough decimals to tell each interval's ends apart. @type {(notation: Notation, estimates: (Estimate | null)[]) => Notation} */
function separated(notation, estimates) {
  const decimals = estimates.reduce((most, one) => {
    const width = (one?.high ?? NaN) - (one?.low ?? NaN);
    return width > 1e-13 * Math.abs(one?.value ?? NaN) ? Math.max(most, decimalsFor(width / scaleOf(notation))) : most;
  }, notation.decimals);
  return {...notation, decimals};
}

/**
 * One notation for them all, with three significant digits or more.
 * @param {(Estimate | null)[]} estimates
 * @param {string | null} unit
 * @returns {Notation}
 */
function notationFor(estimates, unit) {
  const sizes = sizesOf(estimates);
  const [smallest, largest] = [sizes[0], sizes[sizes.length - 1]];
  const [name, divisor] = MULTIPLES.get(unit)?.filter(([, size]) => size <= largest).pop() ?? [unit ?? '', 1];
  const scaled = largest / divisor;
  const exponent = scaled < 1e-3 || scaled >= 1e7 ? 3 * Math.max(Math.floor(Math.log10(scaled) / 3), -100) : 0;
  const notation = {unit: name, divisor, exponent, decimals: 0, ...(largest > 1000 * smallest && {base: unit ?? ''})};
  if (name !== 'B') notation.decimals = decimalsFor(smallest / scaleOf(notation) / 100);
  return separated(notation, estimates);
}

/** @type {(notation: Notation) => Notation} */
const finer = (notation) => ({...notation, decimals: notation.decimals + 1});

/** @type {(values: Estimate[], unit: string | null) => Notation} */
function notationForRuns(values, unit) {
  const notation = notationFor(values, unit);
  return notation.decimals > 0 || unit === 's' ? finer(notation) : notation;
}

/** @type {(estimates: (Estimate | null)[], least: Notation) => Notation} */
const notationForRatios = (estimates, least) => separated(
  {...least, decimals: Math.max(least.decimals, decimalsFor(sizesOf(estimates)[0] / least.divisor / 10))}, estimates);

/** For one row of a table. @type {(column: Notation, row: Estimate | null) => Notation} */
const notationIn = (column, row) => (column.base == null ? column : notationFor([row], column.base));

/** As printf has it, which rounds an exact half to the even digit. @type {(value: number, decimals: number) => string} */
function fixed(value, decimals) {
  const isHalf = Math.abs(value) * 2 ** (decimals + 1) % 2 === 1;
  const cutOff = value.toFixed(decimals + 1).replace(/\.?5$/, '');
  return (isHalf && /[02468]$/.test(cutOff) ? cutOff : value.toFixed(decimals)).replace(/^-/, '−');
}

/** Three significant digits at most, and all before the point. @type {(value: number) => string} */
const significant = (value) => fixed(value, decimalsFor(Math.abs(value) / 100)).replace(/(\.\d*[1-9])0+$|\.0+$/, '$1');

/** @type {(notation: Notation, value?: number | null) => string} */
const digits = (notation, value) => (value == null ? UNKNOWN
  : fixed(value / scaleOf(notation), notation.decimals) + (notation.exponent ? `e${notation.exponent}` : ''));

/** `row` is the value with its interval. @type {(column: Notation, value?: number | null, row?: Estimate) => string} */
function written(column, value, row = {value: value ?? 0}) {
  const notation = notationIn(column, row);
  const gap = /^[×%]?$/.test(notation.unit) ? '' : '\u00a0';
  return value == null ? UNKNOWN : digits(notation, value) + gap + notation.unit;
}

/** @type {(column: Notation, estimate: Estimate | null) => string} */
function interval(column, estimate) {
  const notation = notationIn(column, estimate);
  return estimate?.low == null || estimate.high == null ? ''
    : `[${digits(notation, estimate.low)}, ${digits(notation, estimate.high)}]`;
}

/** @type {(value: number | null, unit: string | null) => string} */
const quantity = (value, unit) => (value == null ? UNKNOWN : written(notationFor([{value}], unit), value));

/** @type {(notation: Notation, value: number | null) => string} */
const signed = (notation, value) => ((value ?? 0) > 0 ? '+' : '') + written(notation, value);

/** For round numbers, such as an axis has. @type {(value: number) => string} */
const rounded = (value) => String(Number(value.toPrecision(6))).replace(/^-/, '−');

/** @type {(fraction: number) => string} */
const percent = (fraction) => `${significant(fraction * 100)}%`;

/** A ratio as "+20.0%" and "[+19.1, +21.3]". @type {(ratio: Estimate) => [string, string]} */
function percentChange(ratio) {
  const [value, low, high] = [ratio.value, ratio.low, ratio.high]
    .map((end) => end != null && (end < 1 ? '' : '+') + fixed(100 * (end - 1), 1));
  return [`${value}%`, low && high ? `[${low}, ${high}]` : ''];
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(hours: number | null) => string} */
function coreHours(hours) {
  if (hours == null) return UNKNOWN;
  const decimals = hours > 0 ? (hours < 1 ? 1 : 2) - Math.floor(Math.log10(hours)) : 0;
  return fixed(hours, Math.min(Math.max(decimals, 0), 9));
}

/** @type {(seconds: number) => string} */
function duration(seconds) {
  const whole = Math.round(seconds);
  /** @type {(size: number, unit: string, part: number, partUnit: string) => string} */
  const pair = (size, unit, part, partUnit) =>
    `${Math.floor(whole / size)}${unit} ${String(Math.floor(whole % size / part)).padStart(2, '0')}${partUnit}`;
  if (seconds > 0 && seconds < 0.9995e-3) return `${significant(seconds * 1e6)} µs`;
  if (seconds > 0 && seconds < 0.9995) return `${significant(seconds * 1e3)} ms`;
  if (whole < 60) return `${significant(seconds)} s`;
  return whole < 3600 ? pair(60, 'm', 1, 's') : whole < 86400 ? pair(3600, 'h', 60, 'm') : pair(86400, 'd', 3600, 'h');
}

/** To the second, as befits a wait. @type {(seconds: number) => string} */
const waitTime = (seconds) => duration(Math.max(1, Math.round(seconds)));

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
