// submit.js - a new campaign. It can be submitted only once its plan has been seen.

const EXAMPLE_DEFINITION = `name: lj-melt
command: lmp -in in.lj
parameters: {ranks: [1, 2, 4, 8]}`;

/** What has been typed outlives a visit to another view. @type {Record<string, string>} */
const draft = {source: '', directory: '', set: ''};

/** @type {(plan: Reply, submit: () => Promise<unknown>) => HTMLElement} */
function planCard(plan, submit) {
  const {runs, estimate} = plan;
  const button = actionButton('Submit', submit);
  button.classList.add('primary');
  return card(`Plan for ${plan.experiment}`, 'Nothing has been stored or run yet.', element('div.summary', null, facts([
    ['Configurations', plan.configurations.length],
    ['Runs', runs.min === runs.max ? runs.min : `${runs.min} to ${runs.max}`],
    ['Jobs', plan.jobs.length],
    ['Scheduler', plan.scheduler],
    ['Core-hours', estimate ? [`about ${coreHours(estimate.core_hours)}, at most ${coreHours(estimate.max_core_hours)}`,
      estimate.configurations < plan.configurations.length && faint(` for ${estimate.configurations} of the configurations`)]
      : faint('unknown until it has run once')],
  ])), warningList(plan), table([
    {title: 'Configuration', kind: 'name', cell: ({name}) => name},
    {title: 'Job', kind: 'number', cell: ({job}) => job},
    {title: 'Nodes', kind: 'number', cell: ({nodes}) => nodes},
    {title: 'Ranks', kind: 'number', cell: ({ranks}) => ranks},
    {title: 'Threads', kind: 'number', cell: ({threads}) => threads},
    {title: 'Command', kind: 'name', cell: ({command, provisional}) => [element('code', null, command), provisional && faint(' provisional')]},
  ], plan.configurations), plan.scheduler !== 'local' && table([
    {title: 'Job', cell: ({id}) => id}, {title: 'Request', kind: 'name', cell: ({request}) => listed(request)},
  ], plan.jobs),
  plan.runnable === false ? notice('error', 'This cannot run here, as something that it needs is missing.') : controls(button));
}

/** @type {(experiment: string | undefined) => HTMLElement} */
function submitForm(experiment) {
  const outcome = element('div.stack', {'aria-live': 'polite'});
  let edits = 0;
  /** @type {(tag: string, name: string, attributes: object) => HTMLElement} */
  const field = (tag, name, attributes) => {
    const input = element(tag, {name, spellcheck: 'false', ...attributes, oninput: () => {
      draft[name] = input.value;
      edits++;
      outcome.replaceChildren();
    }});
    return Object.assign(input, {value: draft[name]});
  };
  const preview = async () => {
    const set = draft.set.split('\n').map((line) => line.trim()).filter(Boolean);
    const body = experiment ? {experiment, set} : {source: draft.source, file: 'campaign.yaml', directory: draft.directory.trim(), set};
    // The key belongs to the plan, so trying again after a lost reply makes no second campaign.
    const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
    const submit = async () => {
      const {id} = await send(['campaigns'], body, {'Idempotency-Key': key});
      location.hash = addressOf(['campaigns', id]);
    };
    const seen = ++edits;
    outcome.replaceChildren(notice('info', 'Planning…'));
    const shown = await send(['campaigns'], {...body, dry_run: true})
      .then((plan) => planCard(plan, submit), (problem) => notice('error', problem.message));
    if (seen !== edits) return;
    outcome.replaceChildren(shown);
    shown.scrollIntoView({block: 'nearest'});
  };
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    preview();
  };
  return element('div.stack', null, element('section.card', null, element('form', {onsubmit},
    !experiment && [
      labelled('Campaign file', field('textarea', 'source', {rows: 10, required: true, placeholder: EXAMPLE_DEFINITION})),
      labelled(`Directory on ${page.health.host}, where relative paths start`,
        field('input', 'directory', {required: true, placeholder: '/home/me/study'})),
    ],
    labelled('Overrides, one to a line', field('textarea', 'set', {rows: 2, placeholder: 'slurm.time=10:00'})),
    controls(element('button', null, 'Preview the plan'),
      element('span.note', null, 'Jobs get the daemon\'s environment, not your shell\'s. Load modules in setup.')))), outcome);
}

/** @type {(query: Record<string, string>) => Promise<View>} */
async function submitView({experiment}) {
  const title = 'Submit a campaign';
  if (!mayWrite()) {
    return {title, blocks: [titleBlock(title), block('submission', 'refused', () => emptyState('This token may only read',
      'To submit and steer campaigns here, open the address from ', element('code', null, 'campaignctl dashboard --scope write'), '.'))]};
  }
  const names = namesOf((await read(['experiments'], {limit: 1000})).experiments);
  return {title, blocks: [
    titleBlock(title),
    block('origin', [names, experiment], () => controls(chooser('Run', 'experiment', [['', 'a new campaign file'], ...names], experiment))),
    block('submission', [experiment], () => submitForm(experiment)),
  ]};
}
