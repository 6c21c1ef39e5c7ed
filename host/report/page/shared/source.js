// The lines around a place in a source file.

import { button, dataOf, fill, h } from "./dom.js";

/** @typedef {{name: string, location: [string, number]}} Line */

/** As in `src/sources.rs`. */
const AROUND = 6;

/** @type {Map<string, {lines: Record<number, string>, doubtful: number[]}>} */
const files = new Map(Object.entries(dataOf("source")));

/** @param {Line} line */
function excerpt({ name, location: [file, line] }) {
  const found = files.get(file);
  if (found?.lines[line] === undefined) {
    return [h("p", { class: "muted small" }, "The report does not have the text of this line.")];
  }
  const numbers = Array.from({ length: 2 * AROUND + 1 }, (_, place) => line - AROUND + place);
  const lines = numbers
    .filter((number) => number in found.lines)
    .map((it) => h(it === line ? "mark" : "span", { "data-line": `${it}` }, found.lines[it]));
  const doubt = `${name} is not named here. The file may have changed since the firmware was built.`;
  return [
    found.doubtful.includes(line) && h("p", { class: "banner small" }, doubt),
    h("pre", { tabindex: "0" }, lines),
  ];
}

/**
 * Shows the first of these lines that the report has, with a button for each.
 * @param {Line[]} lines
 */
export function sourcePane(lines) {
  const text = h("div");
  const choose = (/** @type {number} */ chosen) => {
    for (const [place, tab] of tabs.entries()) tab.ariaPressed = `${place === chosen}`;
    fill(text, excerpt(lines[chosen]));
  };
  const tabs = lines.map(({ name, location }, place) =>
    button(location.join(":"), () => choose(place), { class: "quiet", title: name }),
  );
  const found = lines.findIndex((line) => files.has(line.location[0]));
  if (lines.length > 0) choose(Math.max(found, 0));
  return h("div", { class: "source" }, h("div", { class: "bar" }, tabs), text);
}
