// run.js - one run's command, nodes and output, in a drawer over its campaign.

/** @type {HTMLDialogElement | null} */
let runDrawer = null;

/** @type {(campaign: number, run: Reply) => Content} */
function exclusionButton(campaign, run) {
  const path = ['campaigns', campaign, 'runs', run.id];
  if (!mayWrite() || run.apart || run.kind !== 'timed' || run.outcome !== 'ok') return null;
  if (run.excluded) return actionButton('Include again', () => send([...path, 'include']));
  const ask = () => {
    const reason = element('input', {name: 'reason', required: true, maxlength: 500});
    confirmation(`Exclude run ${run.id}?`, [
      element('p', null, 'It leaves every figure, until you include it again. Exclude a run for a cause that you know, not for its value.'),
      labelled('Reason', reason),
    ], 'Exclude the run', () => send([...path, 'exclude'], {reason: reason.value}));
  };
  return element('button', {onclick: ask}, 'Exclude');
}

/** @type {(title: string, stream: Reply) => Content} */
const streamListing = (title, stream) => stream && [
  element('h3', null, title, ' ', faint(!stream.size ? 'is empty' : stream.truncated && `the end of ${quantity(stream.size, 'B')}`)),
  stream.size > 0 && listing(stream.text),
];

/** @type {(id: string, state: Content, actions: Content) => HTMLElement} */
const runTitle = (id, state, actions) => element('header.title', null, element('h1', null, `Run ${id}`), state,
  element('div.actions', null, actions, element('button', {onclick: () => runDrawer?.close(), autofocus: true}, 'Close')));

/** @type {(campaign: number, id: string) => Promise<Block[]>} */
async function runBlocks(campaign, id) {
  const [run, {metrics}, logs] = await Promise.all([
    read(['campaigns', campaign, 'runs', id]), read(['campaigns', campaign, 'runs'], {limit: 1}),
    read(['campaigns', campaign, 'logs'], {run: id}).catch((problem) => ({problem: problem.message}))]);
  /** @type {(name: string) => string} */
  const value = (name) => `${name}\u00a0${quantity(run.metrics[name], metrics[name]?.unit)}`;
  const families = grouped(Object.keys(metrics).filter((name) => metrics[name].family && run.metrics?.[name] != null),
    (name) => metrics[name].family);
  return [
    block('title', run, () => runTitle(id, badge(run.excluded ? 'excluded' : run.outcome), exclusionButton(campaign, run))),
    block('run', run, () => element('div.stack', null, run.error && notice('error', sentence(run.error)), facts([
      ['Configuration', run.configuration],
      ['Excluded', run.excluded && run.exclusion.reason],
      ['Kind', `${run.kind}, repetition ${run.repetition}${run.attempt > 1 ? `, attempt ${run.attempt}` : ''}, in job ${run.job}`],
      ['Started', moment(run.started)],
      ['Nodes', listed(run.nodes)],
      ['CPUs by rank', run.cpu_masks?.join('; ')],
      ['Directory', run.directory],
      ['Ended with', run.signal ? `signal ${run.signal}` : run.exit_status != null && `exit status ${run.exit_status}`],
      ['Metrics', Object.keys(run.metrics ?? {}).filter((name) => !metrics[name]?.family).map(value).join(' · ')],
    ]), [...families].map(([family, names]) => disclosure(`${family}: ${counted(names.length, 'member')}`, listing(names.map(value).join('\n')))),
    run.command && [element('h3', null, 'Command'), listing(run.command)])),
    block('output', [campaign, id], () => element('div.stack', null, logs.problem && notice('warning', sentence(logs.problem)),
      streamListing('Standard output', logs.stdout), streamListing('Standard error', logs.stderr))),
  ];
}

/**
 * Opens, updates or closes the drawer, as the address says.
 * @param {number | undefined} campaign
 */
async function showRun(campaign) {
  const id = currentPlace().query.run;
  if (!campaign || !id) {
    const open = runDrawer;
    runDrawer = null;
    open?.close();
    return;
  }
  const blocks = await runBlocks(campaign, id).catch((problem) => [
    block('title', id, () => runTitle(id, null, null)),
    block('problem', problem.message, () => notice('error', sentence(problem.message)))]);
  if (currentPlace().query.run !== id) return;
  if (!runDrawer) {
    const content = element('div.stack');
    present(content, blocks);
    const drawer = runDrawer = openDialog('dialog.drawer', 'Run', content);
    drawer.addEventListener('click', ({target, offsetX}) => target === drawer && offsetX < 0 && drawer.close());
    drawer.addEventListener('close', () => {
      if (runDrawer !== drawer) return;
      runDrawer = null;
      goHere({run: null});
    });
  }
  present(/** @type {HTMLElement} */ (runDrawer.firstElementChild), blocks);
}
