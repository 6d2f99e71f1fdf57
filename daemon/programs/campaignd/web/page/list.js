// list.js - all campaigns, with search and filters.

const STATES = ['queued', 'running', 'paused', 'done', 'failed', 'cancelled'];

/** @type {(status: Reply) => HTMLElement} */
const campaignLink = ({id, experiment}) =>
  element('a', {href: addressOf(['campaigns', id])}, element('b', null, experiment), ` #${id}`);

/** @type {(reply: Reply, words: string) => HTMLElement | null} */
function pager({next}, words) {
  const {cursor} = currentPlace().query;
  return next || cursor ? controls(cursor && linkHere({cursor: null}, 'First page', {class: 'button'}),
    next && linkHere({cursor: next}, words, {class: 'button'})) : null;
}

/** @type {(search: string | undefined) => HTMLElement} */
function searchBox(search) {
  const box = element('input', {
    type: 'search', name: 'search', value: search, placeholder: 'Search by name, tag or number', 'aria-label': 'Search',
    oninput: () => location.replace(addressHere({search: box.value, cursor: null})),
  });
  return box;
}

/** @type {(query: Record<string, string>) => Promise<View>} */
async function listView({search, state, experiment, since, cursor}) {
  const [reply, {experiments}] = await Promise.all([
    read(['campaigns'], {search, state, experiment, since, cursor, limit: 50}), read(['experiments'], {limit: 1000})]);
  const fresh = {cursor: null};
  // The box must outlive the typing in it, yet follow Back and links.
  const box = /** @type {HTMLInputElement | null} */ (viewArea.querySelector('input[name=search]'));
  if (box && box !== document.activeElement) box.value = search ?? '';
  const empty = () => (search || state || experiment || since || cursor
    ? emptyState('No campaign matches', element('a', {href: '#/'}, 'Clear the search and filters'))
    : emptyState('No campaigns yet', 'Start one with ', element('code', null, 'campaignctl submit FILE'), ', and it will appear here.'));
  return {title: 'Campaigns', blocks: [
    titleBlock('Campaigns'),
    block('filters', [state, experiment, since, namesOf(experiments)], () => controls(searchBox(search),
      chooser('State', 'state', [['', 'any'], ...STATES], state, fresh),
      chooser('Experiment', 'experiment', [['', 'any'], ...namesOf(experiments)], experiment, fresh),
      chooser('Submitted', 'since', [['', 'at any time'], ['1d', 'within a day'], ['7d', 'within a week'], ['30d', 'within 30 days']], since, fresh))),
    block('campaigns', [reply, location.hash], () => (!reply.campaigns.length ? empty() : element('section.card.whole', null, table([
      {title: 'Campaign', kind: 'name', cell: (status) => [campaignLink(status), tagList(status.tags),
        status.reason && element('div.note', null, sentence(status.reason.split('\n')[0]))]},
      {title: 'State', cell: (status) => badge(status.state)},
      {title: 'Progress', cell: progressOf},
      {title: 'Core-hours', kind: 'number', cell: costOf},
      {title: 'Submitted', kind: 'number', cell: ({created}) => faint(moment(created))},
    ], reply.campaigns)))),
    block('pager', [reply.next, cursor], () => pager(reply, 'Older campaigns')),
  ]};
}
