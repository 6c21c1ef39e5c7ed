// Light or dark: as the system has it, until the reader chooses.

/** How many colours there are for series. The last is grey, for all the rest. */
export const SLOTS = 8;

const NAMES = ["card", "raised", "line", "text", "muted", "accent", "bad", "doubt", "gap", "odd"];
/** @type {(() => void)[]} */
const listeners = [];

/** The style sheet's colours and fonts, for a canvas. */
export const theme = {
  /** @type {Record<string, string>} */
  colours: {},
  /** @type {string[]} */
  series: [],
  /** The same as the pixels of an `ImageData`, with no alpha yet. */
  pixels: new Uint32Array(SLOTS),
  font: "",
};

/** @param {() => void} listener */
export function onTheme(listener) {
  listeners.push(listener);
}

export function offerThemes() {
  const root = document.documentElement;
  const toggle = /** @type {HTMLElement} */ (document.getElementById("theme"));
  const choose = (/** @type {boolean} */ isDark) => {
    root.dataset.theme = isDark ? "dark" : "light";
    toggle.textContent = isDark ? "Light theme" : "Dark theme";
    const style = getComputedStyle(root);
    const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    theme.colours = Object.fromEntries(NAMES.map((name) => [name, read(name)]));
    theme.series = Array.from({ length: SLOTS }, (_, slot) => read(`series-${slot}`));
    const bytes = new Uint8Array(theme.pixels.buffer);
    theme.series.forEach((hex, slot) => {
      const parts = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
      bytes.set(parts, 4 * slot);
    });
    theme.font = `12px ${read("sans")}`;
    for (const listener of listeners) listener();
  };
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => choose(system.matches));
  toggle.addEventListener("click", () => choose(root.dataset.theme !== "dark"));
  toggle.hidden = false;
  choose(system.matches);
}
