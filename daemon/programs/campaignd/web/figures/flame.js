// flame.js - call stacks as a flame graph, with callers above their callees.

/** @typedef {{id: number, seconds: number, parent?: Flame, children: Map<number, Flame>, button?: HTMLElement}} Flame */

const FLAME_ROW_PIXELS = 22;
/** Narrower frames appear on zooming in. */
const NARROWEST_FLAME = 0.002;
const NARROWEST_NAMED_FLAME = 0.025;
let flameSearch = '';

/** @type {(stacks: Reply[]) => Flame} */
function flameTree(stacks) {
  /** @type {Flame} */
  const root = {id: -1, seconds: 0, children: new Map()};
  for (const {frames, seconds} of stacks) {
    let parent = root;
    root.seconds += seconds;
    for (const id of frames) {
      const child = parent.children.get(id) ?? {id, seconds: 0, parent, children: new Map()};
      parent.children.set(id, child);
      child.seconds += seconds;
      parent = child;
    }
  }
  return root;
}

/** From the root down to this frame. @type {(flame: Flame) => Flame[]} */
const lineageOf = (flame) => (flame.parent ? [...lineageOf(flame.parent), flame] : [flame]);

/** Widest first. @type {(flame?: Flame) => Flame[]} */
const calleesOf = (flame) => [...flame?.children.values() ?? []].sort((a, b) => b.seconds - a.seconds);

/** @type {(flame: Flame, key: string) => Flame | undefined} */
function flameNeighbour(flame, key) {
  const siblings = calleesOf(flame.parent);
  return new Map([
    ['ArrowUp', flame.parent],
    ['ArrowDown', calleesOf(flame).find(({button}) => button)],
    ['ArrowLeft', siblings[siblings.indexOf(flame) - 1]],
    ['ArrowRight', siblings[siblings.indexOf(flame) + 1]],
  ]).get(key);
}

/**
 * @param {Reply} profile One configuration's stacks.
 * @param {Map<string, string>} colours
 * @param {string | undefined} zoom The frames down to the one that fills the width, as "0.4.7".
 * @returns {HTMLElement}
 */
function flameCard(profile, colours, zoom) {
  if (!profile?.stacks.length) return emptyState('No flame graph', 'This profile has no call stacks.');
  const root = flameTree(profile.stacks);
  const top = (zoom?.split('.') ?? []).reduce((flame, id) => flame.children.get(Number(id)) ?? flame, root);
  const graph = element('div.flames');
  const caption = element('p.caption');
  let rows = 0;

  /** @type {(flame: Flame) => string} */
  const describe = ({id, seconds}) => {
    const {name = 'all', module} = profile.frames[id] ?? {};
    return printable(`${quantity(seconds, 's')}, ${written(SHARE, seconds / root.seconds)}: ${name}${module ? ` in ${module}` : ''}`);
  };
  /** @type {(flame: Flame, depth: number, left: number, width: number) => void} */
  const draw = (flame, depth, left, width) => {
    const {name = 'all', category} = profile.frames[flame.id] ?? {};
    const tell = () => { caption.textContent = describe(flame); };
    flame.button = element(width < NARROWEST_NAMED_FLAME ? 'button.sliver' : 'button', {
      style: {left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * FLAME_ROW_PIXELS}px`,
        backgroundColor: `var(--${colours.get(category) ?? 'neutral'})`},
      tabindex: flame === top ? 0 : -1, 'aria-current': flame === top && 'true', onpointerenter: tell, onfocus: tell,
      onclick: () => goHere({zoom: lineageOf(flame).slice(1).map(({id}) => id).join('.')}),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key.startsWith('Arrow')) event.preventDefault();
        if (event.key === 'Escape') goHere({zoom: null});
        flameNeighbour(flame, event.key)?.button?.focus();
      },
    }, name);
    graph.append(flame.button);
    rows = Math.max(rows, depth + 1);
  };
  /** @type {(flame: Flame, depth: number, left: number) => void} */
  const drawCallees = (flame, depth, left) => {
    for (const callee of calleesOf(flame)) {
      const width = callee.seconds / top.seconds;
      if (!(width >= NARROWEST_FLAME)) return;
      draw(callee, depth, left, width);
      drawCallees(callee, depth + 1, left);
      left += width;
    }
  };
  lineageOf(top).forEach((flame, depth) => draw(flame, depth, 0, 1));
  drawCallees(top, rows, 0);
  graph.style.height = `${rows * FLAME_ROW_PIXELS}px`;
  caption.textContent = describe(top);
  // Zooming rebuilds the graph, and the keyboard must not lose its place in it.
  if (document.activeElement?.closest('.flames')) queueMicrotask(() => top.button?.focus({preventScroll: true}));

  const search = element('input', {type: 'search', placeholder: 'Find a function', 'aria-label': 'Find a function', value: flameSearch});
  const highlight = () => {
    flameSearch = search.value;
    for (const button of graph.children)
      button.classList.toggle('dim', !button.textContent.toLowerCase().includes(flameSearch.toLowerCase()));
  };
  search.addEventListener('input', highlight);
  highlight();
  return card('Flame graph', `${profile.name}: callers are above their callees, and width is CPU time. Click a frame to zoom, ` +
    'or use the arrow keys, Enter and Escape.',
  controls(search, element('button', {onclick: () => goHere({zoom: null}), disabled: top === root}, 'Reset zoom'),
    element('p.legend', null, [...colours.keys()].map((category) => element('span', null, categoryLabel(colours, category))))),
  element('div.scroll', null, graph), caption);
}
