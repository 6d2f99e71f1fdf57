// theme.js - light or dark, as the system prefers until the reader chooses. Paper is light.

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
let chosenTheme = IS_REPORT ? null : localStorage.getItem('theme');

/** @param {string | null} theme */
function applyTheme(theme) {
  document.documentElement.dataset.theme = theme ?? (prefersDark.matches ? 'dark' : 'light');
  document.querySelectorAll('chart-box').forEach((box) => /** @type {ChartBox} */ (box).redraw());
}

/** @returns {HTMLElement} */
function themeButton() {
  const toggle = () => {
    chosenTheme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
    if (!IS_REPORT) localStorage.setItem('theme', chosenTheme);
    applyTheme(chosenTheme);
  };
  const label = 'Switch between light and dark';
  return element('button.theme', {onclick: toggle, title: label, 'aria-label': label});
}

/** @type {(name: string) => string} */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const PALETTE_SIZE = 7;
/** The name of the palette's colour for a series. @type {(index: number) => string} */
const seriesColour = (index) => `series-${index % PALETTE_SIZE}`;

applyTheme(chosenTheme);
prefersDark.addEventListener('change', () => applyTheme(chosenTheme));
addEventListener('beforeprint', () => applyTheme('light'));
addEventListener('afterprint', () => applyTheme(chosenTheme));
