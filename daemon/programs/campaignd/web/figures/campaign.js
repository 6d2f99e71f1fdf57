// campaign.js - a campaign's state, and its results from top to bottom.

/**
 * All that the results are drawn from. `metric` is the one on show, and `chosen` one of the
 * configurations of `results`.
 * @typedef {{results: Reply, samples: Reply, outliers: Reply, metric: string, unit: string | null,
 *   notation: Notation, chosen: Reply}} Study
 */

/** @type {(status: Reply) => boolean} */
const hasEnded = ({state}) => ['done', 'failed', 'cancelled'].includes(state);

/** @type {(status: Reply) => Content} */
function progressOf(status) {
  const {done, expected, failed, profiled, time_left: left} = status.progress;
  const words = [
    done >= expected ? counted(done, 'run') : `${done.toLocaleString('en')} of ${counted(expected, 'run')}`,
    profiled.expected > 0 && `${profiled.done}${profiled.done < profiled.expected ? ` of ${profiled.expected}` : ''} profiled`,
    failed > 0 && `${failed} failed`,
    left > 0 && `${waitTime(left)} left`,
  ];
  return [words.filter(Boolean).join(' · '), !hasEnded(status) &&
    element('progress', {value: done + profiled.done, max: expected + profiled.expected || 1, 'aria-label': 'Progress'})];
}

/** @type {(status: Reply) => Content} */
const costOf = ({core_hours: {used, expected, budget}}) => [coreHours(used),
  coreHours(expected ?? used) !== coreHours(used) && faint(` of about ${coreHours(expected)}`),
  budget != null && faint(`, budget ${coreHours(budget)}`)];

/** @type {(status: Reply, actions: Content) => HTMLElement} */
const campaignTitle = (status, actions) => element('header.title', null,
  element('h1', null, status.experiment, ' ', faint(`#${status.id}`)), badge(status.state), tagList(status.tags),
  element('div.actions', null, actions));

/** @type {(status: Reply) => HTMLElement} */
function campaignSummary(status) {
  /** @type {Reply[]} */
  const jobs = status.jobs;
  return element('div.summary', null, facts([
    ['Progress', progressOf(status)],
    ['Core-hours', costOf(status)],
    ['Configurations', status.configurations.length],
    ['Scheduler', status.scheduler],
    ['Submitted', moment(status.created)],
    ['Took', status.ended && status.started && waitTime(status.ended - status.started)],
    ['Expected start', jobs.filter((job) => job.state === 'pending' && job.expected_start)
      .map((job) => moment(job.expected_start)).sort()[0]],
  ]), status.reason && reasonNotice(status));
}

/** Its further lines hold output and commands. @type {(status: Reply) => HTMLElement} */
function reasonNotice({state, reason}) {
  const [summary, ...details] = reason.split('\n');
  return notice(state === 'failed' ? 'error' : 'info', sentence(summary), details.length > 0 && listing(details.join('\n')));
}

/** @type {(entries: Reply[]) => string} */
const someNames = (entries) => `${entries[0].name}${entries.length > 1 ? ` and ${entries.length - 1} more` : ''}`;

/** Of failures whose outputs differ in their numbers at most. @type {(alike: Reply[]) => Content} */
function failuresOfOneKind(alike) {
  const SHOWN = 3;
  /** @type {Reply[][]} */
  const outputs = [...grouped(alike, ({output}) => output).values()];
  const others = outputs.length > SHOWN ? outputs.splice(1).flat() : [];
  return outputs.map((same) => element('div.failure', null,
    element('p', null, element('b', null, someNames(same)), ': ', same[0].error,
      same[0].failed_run && [' (', runLink(same[0].failed_run), ')']),
    same[0].output && listing(same[0].output),
    others.length > 0 && element('p', null, faint(`Likewise, with other numbers in the output: ${someNames(others)}`))));
}

/** @type {(status: Reply) => HTMLElement | null} */
function failureList(status) {
  /** @type {Reply[]} */
  const failed = status.configurations.filter((/** @type {Reply} */ entry) => entry.error);
  return failed.length ? card('Failures', null, element('div.scroll', null,
    [...grouped(failed, ({error, output}) => `${error}\n${(output ?? '').replace(/0x[0-9a-fA-F]*|[0-9]+/g, '0')}`).values()]
      .map(failuresOfOneKind))) : null;
}

/**
 * Without samples, the charts of single runs are left out.
 * @param {{status: Reply, results: Reply, samples?: Reply, outliers?: Reply}} replies
 * @param {Record<string, string>} query
 * @returns {Block[]}
 */
function resultBlocks({status, results, samples, outliers}, {configuration: wanted}) {
  const {metric} = results;
  const isFamily = !results.metrics[metric];
  const {unit} = results.metrics[metric] ?? {};
  /** @type {Reply[]} */
  const entries = results.configurations;
  const measured = entries.filter((entry) => entry.metrics[metric]);
  const chosen = entries.find(({name}) => name === wanted) ?? measured[0] ?? entries[0];
  const notation = notationFor(measured.map((entry) => medianOf(entry.metrics[metric])), unit);
  const study = {results, samples, outliers, metric, unit, notation, chosen};
  const data = [results.id, results.generation, metric];
  const choice = [...data, chosen.name];
  const metrics = metricChoices(results);
  const hasFigures = entries.some((entry) => entry.runs.ok > 0);
  const opening = [
    block('finding', data, () => (hasFigures ? findingCard(results.finding) : emptyState('No results yet',
      hasEnded(status) ? 'No run succeeded.' : 'Figures appear as soon as a run has ended.'))),
    block('failures', data, () => failureList(status)),
    block('warnings', data, () => warningList(results)),
  ];
  const menu = block('metric', [metrics, metric], () => (IS_REPORT ? null : controls(chooser('Metric', 'metric', metrics, metric))));
  const families = block('families', data, () => (isFamily || metric === results.primary ? familyCards(results) : null));
  if (!hasFigures) return opening;
  if (isFamily) return [...opening, menu, families];
  return [
    ...opening,
    block('scaling', choice, () => scalingCharts(study)),
    block('advice', data, () => adviceTable(study)),
    block('races', data, () => (metric === results.primary ? raceCard(results) : null)),
    block('planned', data, () => results.comparison && comparisonCard(results.comparison)),
    menu,
    block('configurations', choice, () => configurationTable(study)),
    families,
    block('heat', data, () => heatMap(study)),
    block('configuration', [namesOf(entries), chosen.name], () => (entries.length > 1
      ? controls(chooser('Configuration', 'configuration', namesOf(entries), chosen.name, {zoom: null})) : null)),
    ...samples ? [
      block('distribution', choice, () => distributionCharts(study)),
      block('order', data, () => runOrderCard(study)),
    ] : [],
  ];
}

/** Chooses it, and brings its repetitions into view. @type {(name: string, words: string, title: string) => HTMLElement} */
function configurationLink(name, words, title) {
  const link = linkHere({configuration: name, zoom: null}, words, {title});
  link.addEventListener('click', () => document.querySelector('[data-block=distribution]')?.scrollIntoView({block: 'nearest'}));
  return link;
}

/** @type {(study: Study) => HTMLElement} */
function configurationTable({results, metric, notation, chosen}) {
  /** @type {(entry: Reply) => Estimate | null} */
  const median = (entry) => medianOf(entry.metrics[metric]);
  const plot = intervalPlots(results.configurations.map(median), 0);
  const compared = results.configurations.filter((/** @type {Reply} */ entry) => entry.reference !== entry.name);
  const speedups = notationForRatios(compared.map((/** @type {Reply} */ {speedup}) => speedup), RATIO);
  const efficiencies = notationForRatios(compared.map((/** @type {Reply} */ {efficiency}) => efficiency), EFFICIENCY);
  /** @type {(entry: Reply, key: string, as: Notation) => Content} */
  const relative = (entry, key, as) => results.configurations.length > 1 &&
    entry[key] && (entry.reference === entry.name ? faint('reference') : estimateText(as, entry[key]));
  /** @type {(entry: Reply) => Content} */
  const runs = (entry) => [entry.metrics[metric]?.n ?? 0, entry.runs.failed > 0 && faint(`, ${entry.runs.failed} failed`),
    entry.excluded.length > 0 && faint(`, ${entry.excluded.length} excluded`)];
  const note = `Medians, with ${percent(results.confidence)} intervals. ${sentence(`${results.metrics[metric].better} is better`)}`;
  return card('Configurations', note, table([
    {title: 'Configuration', kind: 'name', cell: ({name, description}) => configurationLink(name, name, description)},
    {title: 'Race', kind: 'name', cell: (entry) => entry.race_name},
    {title: 'State', cell: (entry) => (entry.race ? badge(entry.race) : entry.state !== 'done' && badge(entry.state))},
    {title: 'Runs', kind: 'number', cell: runs},
    {title: metric, kind: 'number', cell: (entry) => estimateText(notation, median(entry)) ?? UNKNOWN},
    {title: '', kind: 'wide', cell: (entry) => plot(median(entry))},
    {title: 'Rank', kind: 'number', cell: (entry) => entry.rank},
    {title: 'Speed-up', kind: 'number', cell: (entry) => relative(entry, 'speedup', speedups)},
    {title: 'Efficiency', kind: 'number', cell: (entry) => relative(entry, 'efficiency', efficiencies)},
  ], inOrderOfRaces(results), (entry) => entry === chosen && results.configurations.length > 1));
}
