// heat.js - a sweep of two parameters as a table of shaded medians.

const MOST_HEAT_CELLS = 2500;
/** Cividis: its lightness rises evenly, with any kind of colour vision. */
const HEAT_STOPS = [[0, 34, 78], [66, 78, 108], [124, 123, 120], [188, 175, 111], [254, 232, 56]];

/** @type {(position: number) => {background: string, color: string}} */
function heatStyle(position) {
  const at = position * (HEAT_STOPS.length - 1);
  const stop = Math.min(Math.floor(at), HEAT_STOPS.length - 2);
  const mixed = HEAT_STOPS[stop].map((from, i) => Math.round(from + (HEAT_STOPS[stop + 1][i] - from) * (at - stop)));
  return {background: `rgb(${mixed.join()})`, color: position < 0.48 ? '#fff' : '#000'};
}

/**
 * The two parameters that tell all configurations apart when neither does alone. Others may be
 * zipped with them or derived from them.
 * @param {Map<string, string>[]} terms Of each configuration.
 * @returns {{name: string, values: (string | undefined)[]}[] | undefined} That with fewer values first.
 */
function heatAxes(terms) {
  const axes = [...terms[0].keys()].map((name) => ({name, values: [...new Set(terms.map((one) => one.get(name)))]}))
    .filter(({values}) => values.length < terms.length).sort((a, b) => a.values.length - b.values.length);
  return axes.flatMap((first, i) => axes.slice(i + 1).map((second) => [first, second])).find((pair) =>
    pair[0].values.length * pair[1].values.length <= MOST_HEAT_CELLS &&
    new Set(terms.map((one) => JSON.stringify(pair.map(({name}) => one.get(name))))).size === terms.length);
}

/** @type {(study: Study) => HTMLElement | null} */
function heatMap({results, metric, notation}) {
  /** @type {Reply[]} */
  const entries = results.configurations;
  const terms = entries.map(termsOf);
  const axes = heatAxes(terms);
  const medians = entries.map((entry) => entry.metrics[metric]?.median).filter((value) => value != null);
  if (!axes || !medians.length) return null;
  const [down, across] = axes[1].values.length > 12 ? [axes[1], axes[0]] : axes;
  const [least, most] = [Math.min(...medians), Math.max(...medians)];
  const isLogarithmic = least > 0 && most / least > 10;
  const scale = isLogarithmic ? Math.log : Number;
  const byPlace = new Map(entries.map((entry, i) =>
    [JSON.stringify([terms[i].get(down.name), terms[i].get(across.name)]), entry]));

  /** @type {(entry: Reply) => HTMLElement} */
  const cell = (entry) => {
    const median = medianOf(entry?.metrics[metric]);
    if (!median) return element('td.faint', null, UNKNOWN);
    const position = (scale(median.value) - scale(least)) / (scale(most) - scale(least) || 1);
    return element('td', {style: heatStyle(position)}, configurationLink(entry.name,
      (notation.base == null ? digits : written)(notation, median.value),
      `${entry.name}: ${written(notation, median.value)} ${interval(notation, median)}`));
  };
  const ramp = `linear-gradient(to right, ${HEAT_STOPS.map((stop) => `rgb(${stop.join()})`).join()})`;
  return card('Heat map', `Median ${metric}${notation.unit && ` in ${notation.unit}`}, by ${down.name} and ${across.name}.`,
    element('div.scroll', null, element('table.heat', null,
      element('tr', null, element('td'), element('th', {colspan: across.values.length}, across.name)),
      element('tr', null, element('th', null, down.name), across.values.map((value) => element('th', {scope: 'col'}, value))),
      down.values.map((row) => element('tr', null, element('th', {scope: 'row'}, row),
        across.values.map((column) => cell(byPlace.get(JSON.stringify([row, column])))))))),
    element('p.legend', null, written(notation, least), element('i.ramp', {style: {background: ramp}}),
      written(notation, most), isLogarithmic && ', logarithmic'));
}
