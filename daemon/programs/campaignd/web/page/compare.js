// compare.js - two campaigns, configuration by configuration.

/** A refusal leaves the menus in place, so that another choice can be made. @type {(problem: any) => Reply} */
function asRefusal(problem) {
  if (problem.status !== 400 && problem.status !== 404) throw problem;
  return {refusal: sentence(problem.message)};
}

/** @type {(query: Record<string, string>) => Promise<View>} */
async function compareView({base, new: newer, metric, threshold}) {
  /** @type {Reply[]} */
  const campaigns = (await read(['campaigns'], {limit: 200})).campaigns;
  if (campaigns.length < 2) {
    return {title: 'Compare', blocks: [titleBlock('Compare'),
      block('comparison', null, () => emptyState('Nothing to compare yet', 'This needs two campaigns.'))]};
  }
  /** @type {(later: Reply) => Reply} */
  const predecessor = (later) => campaigns.find(({id, experiment}) => id < later?.id && experiment === later.experiment);
  newer ??= String((campaigns.find(predecessor) ?? campaigns[0]).id);
  base ??= predecessor(campaigns.find(({id}) => String(id) === newer))?.id.toString();
  if (currentPlace().path[0] === 'compare') history.replaceState(null, '', addressHere({base, new: newer, ...currentPlace().query}));
  const [comparison, {metrics, primary}] = await Promise.all([
    base && read(['campaigns', newer, 'comparison'], {base, metric, threshold}).catch(asRefusal),
    read(['campaigns', newer, 'runs'], {limit: 1})]);
  /** @type {Map<string, string>} */
  const choices = new Map([[base ?? '', base ?? 'choose one'], [newer, newer]]);
  for (const {id, experiment, tags} of campaigns) {
    choices.delete(String(id));
    choices.set(String(id), [`${experiment} #${id}`, ...tags].join(' · '));
  }
  threshold ??= String(comparison?.threshold ?? 0.02);
  const thresholds = [...new Set(['0.01', '0.02', '0.05', '0.1', threshold])];
  return {title: 'Compare', blocks: [
    titleBlock('Compare'),
    block('sides', [base, newer, metric, threshold, [...choices]], () => controls(
      chooser('Base', 'base', [...choices], base ?? ''), chooser('New', 'new', [...choices], newer, {metric: null}),
      chooser('Metric', 'metric', Object.keys(metrics), metric ?? primary),
      chooser('Threshold', 'threshold', thresholds.map((value) => [value, percent(Number(value))]), threshold))),
    block('comparison', comparison, () => (comparison?.comparisons
      ? element('div.stack.whole', null, findingCard(comparison.finding), warningList(comparison), comparisonCard(comparison),
        element('p.note', null, 'Open ', campaignLink(comparison.base), ' or ', campaignLink(comparison.new), '.'))
      : emptyState(comparison ? 'These cannot be compared' : 'Choose a base', comparison?.refusal ?? 'The new campaign is held against it.'))),
  ]};
}
