// A run as a message sequence chart. Each step opens to the statements that it runs.

import { button, h } from "../shared/dom.js";

/**
 * @typedef {{from: number, to: number, stroke: string, text: string}} Mark
 * @typedef {{location: [string, number], text: string, effects: string, depth: number, matters: boolean}} Statement
 * @typedef {{number: number, marks: Mark[], statements: Statement[]}} Move
 * @typedef {{actors: string[], cycle: number | null, moves: Move[]}} Scenario
 */

/**
 * @param {Mark} mark
 * @param {string} number
 */
function row({ from, to, stroke, text }, number) {
  const place = `--from: ${from}; --left: ${Math.min(from, to)}; --span: ${Math.abs(from - to)}`;
  const arrow = from !== to && h("i", { class: from < to ? "arrow" : "arrow back" });
  return h(
    "div",
    { class: `mark ${stroke}` },
    h("span", { class: "muted" }, number),
    h("span", { class: "lifelines", style: place }, arrow, h("i", { class: "origin" })),
    h("span", { class: "label mono" }, text),
  );
}

/** @param {Statement} statement */
function line({ location, text, effects, depth, matters }) {
  return h(
    "tr",
    { class: matters ? "" : "muted" },
    h("td", { class: "muted" }, location.join(":")),
    h("td", { style: `padding-left: ${3 * depth + 1}ch` }, text),
    h("td", { class: "effects" }, effects),
  );
}

/** @param {Move} move */
function step({ number, marks, statements }) {
  const rows = marks.map((mark, place) => row(mark, place === 0 ? `${number}` : ""));
  if (statements.length === 0) return h("div", {}, rows);
  const listing = h("table", { class: "mono" }, statements.map(line));
  return h("details", {}, h("summary", { title: "Show its statements" }, rows), listing);
}

/** @param {Scenario} scenario */
export function chart({ actors, cycle, moves }) {
  const steps = moves.map(step);
  const openable = steps.filter((it) => it instanceof HTMLDetailsElement);
  const last = openable.at(-1);
  if (last) last.open = true;
  if (cycle !== null) {
    const first = moves.findIndex((move) => move.number >= cycle);
    steps.splice(first, 0, h("p", { class: "banner small" }, "From here on, over and over"));
  }
  const toggle = () => {
    const opens = openable.some((it) => !it.open);
    for (const it of openable) it.open = opens;
  };
  const names = h(
    "div",
    { class: "mark" },
    h("span"),
    h("span", { class: "actors" }, ...actors.map((name) => h("strong", {}, name))),
    h("span", {}, button("All statements", toggle)),
  );
  const lane = Math.max(actors.length > 5 ? 5 : 12, ...actors.map((name) => name.length + 1));
  const style = `--lanes: ${actors.length}; --lane: ${8 * lane}px`;
  return h("div", { class: "sequence", style }, names, steps);
}
