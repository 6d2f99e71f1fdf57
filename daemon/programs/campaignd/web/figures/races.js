// races.js - what each race found, and the order of its configurations.

/** @type {(results: Reply) => Reply[]} */
const inOrderOfRaces = ({races, configurations}) => (races
  ? [...configurations].sort((a, b) => a.ranking - b.ranking || (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE))
  : configurations);

/** With one race, the campaign's finding names the winner. @type {(results: Reply) => HTMLElement | null} */
function raceCard(results) {
  /** @type {Reply[]} */
  const races = results.races ?? [];
  const lines = races.map((race) => [races.length > 1 && race.finding, race.effects_finding].filter(Boolean).join(' '))
    .filter(Boolean);
  return lines.length ? card(races.length > 1 ? 'Races' : 'Race', null,
    element('div.scroll', null, lines.map((line) => element('p', null, line)))) : null;
}
