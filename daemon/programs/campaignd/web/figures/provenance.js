// provenance.js - how the figures were made, and on what.

/** @type {(status: Reply, results: Reply) => HTMLElement} */
function methodCard(status, results) {
  /** @type {Reply[]} */
  const entries = results.configurations;
  const level = percent(results.confidence);
  const targets = [...new Set(entries.map(({precision}) => precision?.target).filter(Boolean))];
  const excluded = entries.flatMap((entry) => entry.excluded).length;
  const alone = entries.filter(({scope}) => scope === 'one-allocation').length;
  const scopes = new Set(entries.map((entry) => entry.speedup_scope));
  return card('Method', null, facts([
    ['Figure', `The median of ${results.primary} over a configuration's successful timed runs. Warm-up, profiled and ` +
      'failed runs do not count.'],
    ['Interval', `${level}, between two of the sorted values, so it assumes no shape of the noise. It is widened ` +
      'where the runs drift or depend on each other, and there is none for very few.'],
    ['Repetitions', results.goal ? `As many as the goal "${results.goal}" needed.` : targets.length
      ? `Until the median was known to ${targets.map(percent).join(' or ')}, or up to a limit. The interval holds wherever the runs stopped.`
      : 'A fixed number.'],
    ['Order', `The configurations of a job ran in shuffled rounds, with the seed ${status.seed}.`],
    ['Outliers', 'Runs far from the median are marked, and never dropped for that. ' +
      (excluded ? `The author excluded ${counted(excluded, 'run')}, for the reasons given.` : 'No run was excluded.')],
    ['Speed-up', entries.length > 1 && entries.some(({speedup}) => speedup) &&
      `The ratio of two medians, against the reference of the series. Its interval combines both of theirs.${
        scalingSeries(results).length ? ` Efficiency is the speed-up over the ideal one for ${results.scaling} scaling.` : ''}`],
    ['Allocations', entries.some(({allocations}) => allocations?.widened) &&
      'Where runs were in several allocations, the interval is widened by the variation between those.'],
    ['Ratios', scopes.has('these-allocations')
      ? 'Some speed-ups compare different allocations, and their intervals leave out what differs between those.'
      : scopes.has('any-allocations') &&
        'Where a speed-up compares different allocations, its interval comes from the variation between several on each side.'],
    ['Times', scopes.has('apart') &&
      'Some configurations ran at another time than their reference, and their speed-ups allow for a change of the machine.'],
    ['Scope', alone > 0 && `${alone === entries.length ? 'Each configuration' : `Each of ${counted(alone, 'configuration')}`} ` +
      'ran in one allocation, which is all that its interval describes. Other nodes may give other figures.'],
  ]));
}

/**
 * @param {Reply} status
 * @param {Reply} page Of jobs.
 * @param {Reply} revision
 * @returns {HTMLElement}
 */
function provenanceCard(status, page, revision) {
  /** @type {Reply[]} */
  const jobs = page.jobs;
  /** @type {(values: Reply[]) => Content} */
  const distinct = (values) => values.some(Boolean) &&
    [...new Set(values.filter(Boolean))].map((value) => element('div', null, value));
  const programs = jobs.flatMap((job) => job.programs ?? []);
  return card('Provenance', null, facts([
    ['Experiment', `${status.experiment}, revision ${status.revision}`],
    ['Reread', distinct((status.rereads ?? []).map((/** @type {Reply} */ {at, changes}) =>
      [moment(at), ...changes.map((/** @type {Reply} */ {key}) => key)].join(' · ')))],
    ['File', revision?.file],
    ['Directory', revision?.directory],
    ['Processor', distinct(jobs.map((job) => job.cpu_model))],
    ['Kernel', distinct(jobs.map((job) => job.kernel))],
    ['Governor', distinct(jobs.map((job) => job.governor))],
    ['MPI', distinct(programs.map(({mpi}) => mpi))],
    ['Modules', distinct(programs.map(({modules}) => listed(modules)))],
    ['SHA-256', distinct([...programs, ...jobs.flatMap((job) => job.fingerprints ?? [])]
      .map(({program, path, sha256}) => sha256 && `${program ?? path}: ${sha256}`))],
  ]), jobs.length > 0 && [element('h3', null, page.next ? `The first ${counted(jobs.length, 'job')}` : 'Jobs'), table([
    {title: 'Job', cell: ({id, scheduler_id: known}) => [id, status.scheduler !== 'local' && known && faint(` Slurm ${known}`)]},
    {title: 'State', cell: ({state}) => badge(state)},
    {title: 'Started', cell: ({started}) => moment(started)},
    {title: 'Took', kind: 'number', cell: ({started, ended}) => started && ended && duration(ended - started)},
    {title: 'Nodes', kind: 'name', cell: ({nodes}) => listed(nodes)},
    {title: 'Request', kind: 'name', cell: ({request}) => listed(request)},
    {title: 'Reason', kind: 'name', cell: ({reason}) => reason},
  ], jobs)],
  revision && [element('h3', null, 'Definition'),
    listing(Object.entries(revision.definition).map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join('\n'))]);
}
