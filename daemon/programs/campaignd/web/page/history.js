// history.js - the experiments, and how one has changed from campaign to campaign.

/** @type {(query: Record<string, string>) => Promise<View>} */
async function experimentsView({cursor}) {
  const reply = await read(['experiments'], {cursor});
  return {title: 'History', blocks: [
    titleBlock('History'),
    block('experiments', reply, () => (!reply.experiments.length
      ? emptyState('No experiments yet', 'Campaigns with the same name make one, and its history appears here.')
      : element('section.card.whole', null, table([
        {title: 'Experiment', kind: 'name', cell: ({name}) => element('a', {href: addressOf(['experiments', name])}, element('b', null, name))},
        {title: 'Campaigns', kind: 'number', cell: ({campaigns}) => campaigns},
        {title: 'Revisions', kind: 'number', cell: ({revision}) => revision},
        {title: 'Latest', cell: ({last_campaign: id, last_state: state}) =>
          id && [element('a', {href: addressOf(['campaigns', id])}, `#${id}`), ' ', badge(state)]},
        {title: 'Changed', kind: 'number', cell: ({updated}) => faint(moment(updated))},
      ], reply.experiments)))),
    block('pager', [reply.next, cursor], () => pager(reply, 'More experiments')),
  ]};
}

/** @type {(reply: Reply, shown: Reply[], notation: Notation) => ChartPart} */
function historyChart(reply, shown, notation) {
  /** @type {number[]} */
  const ids = reply.campaigns.map((/** @type {Reply} */ {id}) => id);
  const lines = shown.map(({name, points}) => points.filter((/** @type {Reply} */ {median}) => median != null)
    .map((/** @type {Reply} */ point) => ({
      x: ids.indexOf(point.campaign), y: point.median, low: point.low, high: point.high, change: point.change,
      tip: `${name} in #${point.campaign}\n${written(notation, point.median)} ${interval(notation, medianOf(point))}`,
    })));
  const changes = lines.flat().filter(({change}) => change).map(({x, y}) => ({x, y})).sort((a, b) => a.x - b.x);
  const medians = lines.flat().map(({y}) => y);
  const isWide = Math.min(...medians) > 0 && Math.max(...medians) > 8 * Math.min(...medians);
  return pointChart([
    ...lines.flatMap((points, i) =>
      bandedLine(shown[i].name, points, themeColour(seriesColour(i)), {pointStyle: SHAPES[i % SHAPES.length]})),
    dots(changes.length ? 'Change' : '', changes, themeColour('text'),
      {backgroundColor: 'transparent', pointRadius: 9, pointHoverRadius: 9, pointBorderWidth: 1.5, order: 2, clip: 12}),
  ], axis('campaign', (at) => `#${ids[at]}`, {...ticksAt(ids.map((_, at) => at), 'linear'), min: -0.25, max: ids.length - 0.75}),
  metricAxis(reply.metric, notation, isWide ? doublings(notation.divisor) : {grace: '10%'}));
}

/** @type {(name: string, query: Record<string, string>) => Promise<View>} */
async function historyView(name, {metric, configuration, cursor}) {
  const reply = await read(['experiments', name, 'history'], {metric, cursor});
  const latest = reply.campaigns[reply.campaigns.length - 1];
  const metrics = latest ? Object.keys((await read(['campaigns', latest.id, 'runs'], {limit: 1})).metrics) : [];
  /** @type {Reply[]} */
  const all = reply.configurations;
  const wanted = all.filter((entry) => !configuration || entry.name === configuration);
  const shown = wanted.slice(0, PALETTE_SIZE);
  /** @type {Reply[]} */
  const points = wanted.flatMap((entry) => entry.points.map((/** @type {Reply} */ point) => ({...point, name: entry.name})))
    .sort((a, b) => b.campaign - a.campaign);
  const notation = notationFor(points.map(medianOf), reply.unit);
  const notations = new Map(wanted.map((entry) => [entry.name, notationFor(entry.points.map(medianOf), reply.unit)]));
  const campaigns = new Map(reply.campaigns.map((/** @type {Reply} */ campaign) => [campaign.id, campaign]));
  const note = `Medians with their intervals; ${reply.better} is better.${
    shown.length < wanted.length ? ` These are the first ${shown.length} of ${wanted.length} configurations.` : ''}`;
  return {title: `History of ${name}`, blocks: [
    titleBlock(`History of ${name}`, element('a.button', {href: addressOf(['submit'], {experiment: name})}, 'Run again')),
    block('finding', reply.finding, () => reply.finding && findingCard(reply.finding)),
    block('choices', [metrics, reply.metric, namesOf(all), configuration], () => controls(
      chooser('Metric', 'metric', metrics, reply.metric),
      chooser('Configuration', 'configuration', [['', 'all'], ...namesOf(all)], configuration))),
    block('history', [reply, configuration], () => (!points.length ? emptyState('No results yet', 'No campaign has measured this.')
      : card(`${reply.metric} by campaign`, note,
        chart('Medians by campaign; the table has the figures', () => historyChart(reply, shown, notation)), table([
          {title: 'Campaign', cell: ({campaign}) =>
            [element('a', {href: addressOf(['campaigns', campaign])}, `#${campaign}`), tagList(campaigns.get(campaign).tags)]},
          {title: 'Submitted', cell: ({campaign}) => faint(moment(campaigns.get(campaign).created))},
          {title: 'Configuration', kind: 'name', cell: (point) => point.name},
          {title: reply.metric, kind: 'number', cell: (point) => estimateText(notations.get(point.name) ?? notation, medianOf(point))},
          {title: 'Failed runs', kind: 'number', cell: ({failed}) => failed || null},
          {title: 'Step', kind: 'number', cell: (point) => (point.ratio || point.difference) &&
            element('a', {href: addressOf(['compare'], {base: point.base, new: point.campaign, metric})}, changeText(point, reply.unit))},
          {title: 'Change', cell: ({change}) => change && badge(change)},
          {title: 'Why', kind: 'name', cell: ({change, reason, remedy}) => (remedy ? `${reason}: ${remedy}` : change && reason)},
          {title: 'Warnings', kind: 'name', cell: (point) => caveatList([['', point], ['', campaigns.get(point.campaign)]])},
          {title: 'Also differs', kind: 'name', cell: ({differences}) => differenceList(differences)},
        ], points)))),
    block('pager', [reply.next, cursor], () => pager(reply, 'Earlier campaigns')),
  ]};
}
