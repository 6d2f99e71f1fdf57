// comparison.js - verdicts on pairs of configurations, and what else differed between them.

/** @type {(differences: Reply[]) => Content} */
const differenceList = (differences) => differences?.length > 0 &&
  disclosure(differences.map(({what}) => what).join(', '), facts(differences.map((difference) =>
    [difference.what, `${listed(difference.base) || 'none'} → ${listed(difference.new) || 'none'}`])));

/**
 * What weakens the figures of some owners, each under its label.
 * @param {[string, Reply][]} owners
 * @returns {Content}
 */
function caveatList(owners) {
  const all = owners.flatMap(([label, owner]) =>
    (owner?.warnings ?? []).map((/** @type {Reply} */ warning) => ({...warning, label})));
  return all.length > 0 && disclosure([...new Set(all.map(({code}) => code))].join(', '),
    facts(all.map(({label, code, message}) => [label || code, sentence(message)])));
}

/**
 * The change of a pair or a point: its ratio, or else its difference.
 * @param {Reply} entry
 * @param {string | null} unit
 * @returns {Content}
 */
function changeText({ratio, difference}, unit) {
  if (!difference) return ratio?.value != null && withInterval(...percentChange(ratio));
  const notation = notationFor([difference], unit);
  return withInterval(signed(notation, difference.value), interval(notation, difference));
}

/** @type {(comparison: Reply) => HTMLElement} */
function comparisonCard(comparison) {
  /** @type {Reply[]} */
  const pairs = comparison.comparisons;
  /** @type {(pair: Reply, side: Reply) => string} */
  const median = (pair, side) => written(notationFor([pair.base, pair.new].map(medianOf), comparison.unit), side?.median);
  const plot = intervalPlots(pairs.map(({ratio}) => ratio), 1, comparison.threshold || 1e-6);
  const isWithin = comparison.base.id === comparison.new.id;
  const note = `Medians of ${comparison.metric}, where ${comparison.better} is better. A change has a ` +
    `${rounded(100 * (1 - comparison.alpha))}% interval; the shaded zone is the threshold of ${percent(comparison.threshold)}.`;
  return card('Comparison', note, table([
    {title: 'Configuration', kind: 'name', cell: (pair) => [(pair.new ?? pair.base).name,
      pair.base && pair.new && pair.base.name !== pair.new.name && faint(` against ${pair.base.name}`)]},
    {title: 'Failed runs', kind: 'number', cell: (pair) =>
      (pair.base?.failed || pair.new?.failed ? `${pair.base?.failed ?? 0} → ${pair.new?.failed ?? 0}` : null)},
    {title: isWithin ? 'Base' : `Base #${comparison.base.id}`, kind: 'number', cell: (pair) => median(pair, pair.base)},
    {title: isWithin ? 'New' : `New #${comparison.new.id}`, kind: 'number', cell: (pair) => median(pair, pair.new)},
    {title: 'Change', kind: 'number', cell: (pair) => changeText(pair, comparison.unit)},
    {title: '', kind: 'wide', cell: ({ratio, verdict}) => plot(ratio, verdict)},
    {title: 'Verdict', cell: ({verdict}) => badge(verdict)},
    {title: 'Why', kind: 'name', cell: ({reason, remedy}) => (remedy ? `${reason}: ${remedy}` : reason)},
    {title: 'Warnings', kind: 'name', cell: (pair) => caveatList([['Base', pair.base], ['New', pair.new]])},
    {title: 'Also differs', kind: 'name', cell: ({differences}) => differenceList(differences)},
  ], pairs));
}
