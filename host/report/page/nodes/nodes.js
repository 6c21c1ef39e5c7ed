// The totals of each node.

import { h } from "../shared/dom.js";
import { link } from "../shared/focus.js";
import { duration, number, seconds } from "../shared/format.js";
import { extent } from "../shared/series.js";
import { lanes } from "../shared/trace.js";

/** Each with its field, its heading, its text, and the most that is nothing to look into. */
const COLUMNS = /** @type {[string, string, (value: number) => string, number?][]} */ ([
  ["events", "events", number],
  ["texts", "lines of text", number],
  ["packets", "packets", number],
  ["dropped", "lost on the mote", number, 0],
  ["lost", "lost on the way", number, 0],
  ["gaps", "gaps", number, 0],
  ["late", "late", number],
  ["boots", "boots", number, 1],
  ["error", "greatest error of a time", duration],
  ["last", "last heard", (nanos) => `${seconds(nanos)} s`],
]);

/**
 * @param {HTMLElement} element
 * @param {Record<string, number | null>[]} nodes One for each lane.
 */
export function show(element, nodes) {
  if (nodes.length === 0) return;
  const columns = COLUMNS.filter(([field]) => field === "events" || nodes.some((it) => it[field]));
  const rows = nodes.map((node, lane) => {
    const cells = columns.map(([field, , text, usual = Number.POSITIVE_INFINITY]) => {
      const value = node[field];
      const style = !value ? "muted" : value > usual ? "notable" : "";
      return h("td", { class: style }, value === null ? "–" : text(value));
    });
    const name = link(lanes[lane].fullLabel, { spot: { lane, ...extent } });
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  });
  const headings = ["node", ...columns.map((it) => it[1])].map((it) =>
    h("th", { scope: "col" }, it),
  );
  element.className = "card";
  element.append(h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)));
}
