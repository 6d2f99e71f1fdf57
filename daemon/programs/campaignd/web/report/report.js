// report.js - draws a whole campaign from the replies that the file holds.

const reportData = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** The page has a menu for these. @type {(results: Reply) => HTMLElement | null} */
function otherMetrics(results) {
  /** @type {Reply[]} */
  const entries = results.configurations;
  /** @type {Column[]} */
  const columns = Object.entries(results.metrics).filter(([name, {family}]) => name !== results.primary && !family).map(([name, {unit}]) => {
    const notation = notationFor(entries.map((entry) => medianOf(entry.metrics[name])), unit);
    return {title: name, kind: 'number', cell: (entry) => estimateText(notation, medianOf(entry.metrics[name]))};
  });
  return entries.some(({runs}) => runs.ok) ? card('Other metrics', `Medians, with ${percent(results.confidence)} intervals.`,
    table([{title: 'Configuration', kind: 'name', cell: ({name}) => name}, ...columns], entries)) : null;
}

function showReport() {
  const {status, results, jobs, origin, functions} = reportData;
  const {query} = currentPlace();
  document.title = `${status.experiment} #${status.id}`;
  present(/** @type {HTMLElement} */ (document.getElementById('view')), [
    block('title', null, () => campaignTitle(status, themeButton())),
    block('description', null, () => results.description && element('p.note', null, results.description)),
    block('summary', null, () => campaignSummary(status)),
    block('unfinished', null, () =>
      (hasEnded(status) ? null : notice('warning', 'The campaign had not ended when this report was made.'))),
    ...resultBlocks(reportData, {configuration: query.configuration}),
    block('metrics', null, () => otherMetrics(results)),
    ...(functions?.configurations.length ? profileBlocks(reportData, query) : []),
    block('unprofiled', null, () => (functions?.next
      ? notice('info', `Only the first ${functions.configurations.length} profiles are in this report.`) : null)),
    block('method', null, () => methodCard(status, results)),
    block('provenance', null, () => provenanceCard(status, jobs, origin.revision)),
    block('origin', null, () => element('footer.note', null,
      `Made by campaignd ${origin.version} on ${origin.host} at ${moment(origin.made)}. Times are in your time zone.`)),
  ]);
}

addEventListener('hashchange', showReport);
showReport();
