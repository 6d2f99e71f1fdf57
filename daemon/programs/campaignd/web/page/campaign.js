// campaign.js - one campaign: what can be done with it, and its four tabs.

const MOST_DRAWN_RUNS = 100000;

/**
 * Joins pages of `configurations` while `wantsMore` says so.
 * @param {(string | number)[]} path
 * @param {Query} query
 * @param {(entries: Reply[]) => boolean} wantsMore
 * @returns {Promise<Reply>}
 */
async function readPages(path, query, wantsMore) {
  let reply = await read(path, query);
  while (reply.next && wantsMore(reply.configurations)) {
    const more = await read(path, {...query, cursor: reply.next});
    reply = {...more, configurations: [...reply.configurations, ...more.configurations]};
  }
  return reply;
}

/** @type {(status: Reply) => Content} */
function campaignActions(status) {
  const {id, state, experiment} = status;
  /** @type {(command: string) => () => Promise<Reply>} */
  const order = (command) => () => send(['campaigns', id, command]);
  const cancel = () => confirmation(`Cancel ${experiment} #${id}?`,
    'Its jobs stop, and give up their place in the queue. The runs so far are kept.', 'Cancel the campaign', order('cancel'));
  return [
    mayWrite() && [
      ['queued', 'running'].includes(state) && actionButton('Pause', order('pause')),
      state === 'paused' && actionButton('Resume', order('resume')),
      ['failed', 'cancelled'].includes(state) && actionButton('Retry', order('retry')),
      !hasEnded(status) && element('button.danger', {onclick: cancel}, 'Cancel'),
    ],
    element('a.button', {href: addressOf(['compare'], {new: id})}, 'Compare'),
    element('a.button', {href: addressOf(['experiments', experiment])}, 'History'),
    actionButton('Save report', () => download(pathWith(['campaigns', id, 'report']), `${experiment}-${id}.html`)),
  ];
}

/** @typedef {(status: Reply, query: Record<string, string>, showEarly: (top: Block[]) => void) => Promise<Block[]>} Tab */

/** @type {Tab} */
async function resultsTab(status, query, showEarly) {
  const {metric} = query;
  const results = await read(['campaigns', status.id, 'results'], {metric});
  if (!results.metrics[results.metric]) return resultBlocks({status, results}, query);
  const runs = Promise.all([
    read(['campaigns', status.id, 'outliers'], {metric}),
    readPages(['campaigns', status.id, 'samples'], {metric},
      (entries) => entries.reduce((sum, {runs}) => sum + runs.length, 0) < MOST_DRAWN_RUNS),
  ]);
  showEarly(resultBlocks({status, results}, query));
  const [outliers, samples] = await runs;
  return resultBlocks({status, results, samples, outliers}, query);
}

/** @type {Tab} */
async function profileTab({id, progress: {profiled}, warnings}, query) {
  const path = ['campaigns', id, 'profile'];
  if (!profiled.expected) {
    return [block('unprofiled', null, () => emptyState('This campaign has no profile',
      'Add ', element('code', null, 'profile: perf'), ' to its definition, and submit it again.'))];
  }
  const functions = await read(path, {cursor: query.cursor});
  const chosen = chosenProfile(functions, query.configuration);
  const caveats = block('warnings', warnings, () => warningList({warnings}));
  if (!chosen) return [caveats, block('unprofiled', 1, () => emptyState('No profile yet', 'No profiled run has succeeded so far.'))];
  const [losses, stacks] = await Promise.all(['scaling', 'stacks'].map((view) => read(path, {view, configuration: chosen.key})));
  return [caveats, ...profileBlocks({functions, losses, stacks}, query),
    block('pager', [functions.next, query.cursor], () => pager(functions, 'More configurations'))];
}

/** @type {Tab} */
async function runsTab(status, {configuration, outcome, cursor}) {
  const reply = await read(['campaigns', status.id, 'runs'], {configuration, outcome, cursor});
  /** @type {Reply[]} */
  const runs = reply.runs;
  const notation = notationForRuns(runs.map(({metrics}) => ({value: metrics?.[reply.primary]})), reply.metrics[reply.primary].unit);
  return [
    block('run-filters', [status.id, configuration, outcome], () => controls(
      chooser('Configuration', 'configuration', [['', 'any'], ...namesOf(status.configurations)], configuration, {cursor: null}),
      chooser('Outcome', 'outcome', [['', 'any'], 'ok', 'failed', 'timeout', 'interrupted'], outcome, {cursor: null}))),
    block('runs', runs, () => (!runs.length ? emptyState('No runs', 'None that matches has ended.') : element('section.card.whole', null, table([
      {title: 'Run', cell: ({id}) => runLink(id)},
      {title: 'Configuration', kind: 'name', cell: (run) => run.configuration},
      {title: 'Repetition', cell: (run) => (run.kind === 'timed' ? run.repetition : faint(run.kind))},
      {title: 'Outcome', cell: (run) => badge(run.excluded ? 'excluded' : run.outcome)},
      {title: reply.primary, kind: 'number', cell: ({metrics}) => estimateText(notation, {value: metrics?.[reply.primary]}) ?? UNKNOWN},
      {title: 'Nodes', kind: 'name', cell: ({nodes}) => listed(nodes)},
      {title: 'Error', kind: 'name', cell: ({error}) => error},
      {title: 'Started', kind: 'number', cell: ({started}) => faint(moment(started))},
    ], runs)))),
    block('pager', [reply.next, cursor], () => pager(reply, 'Later runs')),
  ];
}

/** @type {Tab} */
async function detailsTab(status) {
  const [results, jobs, {revisions}] = await Promise.all([read(['campaigns', status.id, 'results']),
    read(['campaigns', status.id, 'jobs'], {limit: 1000}), read(['experiments', status.experiment])]);
  const revision = revisions.find((/** @type {Reply} */ one) => one.revision === status.revision);
  return [
    block('method', [status.id, results.generation], () => methodCard(status, results)),
    block('provenance', [status.id, jobs], () => provenanceCard(status, jobs, revision)),
  ];
}

/** @type {(name: string, tab: string | undefined, query: Record<string, string>, showEarly: (part: View) => void) => Promise<View>} */
async function campaignView(name, tab, query, showEarly) {
  /** @type {[string, string | undefined, Tab][]} */
  const tabs = [['Results', undefined, resultsTab], ['Profile', 'profile', profileTab], ['Runs', 'runs', runsTab], ['Details', 'details', detailsTab]];
  const load = tabs.find(([, key]) => key === tab)?.[2];
  if (!load) throw new Problem(404, 'a campaign has no such page');
  const status = await read(['campaigns', name]);
  const {id, experiment, state, tags} = status;
  // A name such as "last" will mean another campaign by the time that a link is followed.
  const place = currentPlace();
  if (name !== String(id) && place.path[0] === 'campaigns' && place.path[1] === name)
    history.replaceState(null, '', addressOf(['campaigns', id, ...place.path.slice(2)], place.query));
  /** @type {(blocks: Block[]) => View} */
  const framed = (blocks) => ({title: `${experiment} #${id}`, campaign: id, blocks: [
    block('title', [id, state, tags, mayWrite()], () => campaignTitle(status, campaignActions(status))),
    block('summary', status, () => campaignSummary(status)),
    block('tabs', [id, tab], () => tabList('Campaign',
      tabs.map(([words, key]) => [words, addressOf(['campaigns', id, ...key ? [key] : []]), key === tab]))),
    ...blocks,
  ]});
  return framed(await load(status, query, (top) => showEarly(framed(top))));
}
