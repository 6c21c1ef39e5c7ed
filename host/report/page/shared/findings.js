// Alarms, anomalies and changes of behaviour, as `src/findings.rs` gives them.

import { dataOf, h } from "./dom.js";
import { link, showButton } from "./focus.js";
import { sourcePane } from "./source.js";

/** @typedef {{text: string, spot: import("./focus.js").Spot | null}} Site */
/**
 * @typedef {object} Finding
 * @property {"alarm" | "doubt" | "flagged" | "ranked" | "change"} role
 * @property {string | null} check
 * @property {string} title
 * @property {string} text
 * @property {Site} at
 * @property {[string, string][]} facts
 * @property {["" | "+" | "-", string][]} sequence
 * @property {Site[]} related
 * @property {import("./source.js").Line[]} lines
 */

const WORDS = {
  alarm: "alarm",
  doubt: "uncertain",
  flagged: "anomaly",
  ranked: "unusual",
  change: "change",
};

/** @type {Finding[]} */
export const findings = dataOf("findings");

/**
 * What it is and where, in one line.
 * @param {Finding} finding
 */
export function headingOf({ role, title, at, text }) {
  return [
    h("span", { class: `tag ${role}` }, WORDS[role]),
    h("strong", {}, title),
    h("span", {}, at.text),
    h("span", { class: "muted" }, text),
  ];
}

/** @param {Finding} finding */
function factsOf(finding) {
  const { check, facts, sequence, related } = finding;
  const events = sequence.flatMap(([sign, name]) => {
    if (sign === "+") return [h("ins", { title: "only in this sequence" }, `+${name}`), " "];
    return [sign ? h("del", { title: "missing from this sequence" }, name) : name, " "];
  });
  const places = related.map(({ text, spot }) => h("div", {}, link(text, spot && { spot })));
  const fact = (/** @type {string} */ label, /** @type {(Node | string)[]} */ value, style = "") =>
    value.length > 0 ? [h("dt", {}, label), h("dd", { class: style }, value)] : [];
  return h(
    "dl",
    { class: "facts" },
    fact("events", events, "mono"),
    facts.flatMap(([label, value]) => fact(label, [value])),
    fact(check === null ? "also on" : "led up to by", places, "mono"),
  );
}

/**
 * A row of a list, which opens to the details and the source.
 * @param {Finding} finding
 */
export function findingRow(finding, isOpen = false) {
  const { spot, text } = finding.at;
  const details = h("details", {}, h("summary", {}, headingOf(finding)));
  const complete = () => {
    if (details.childElementCount > 1) return;
    details.append(h("div", { class: "panes" }, factsOf(finding), sourcePane(finding.lines)));
  };
  details.addEventListener("toggle", complete);
  details.open = isOpen;
  if (isOpen) complete();
  const show = spot && showButton(`${finding.title} on ${text}`, { spot, finding });
  return h("div", { class: "finding" }, details, show);
}
