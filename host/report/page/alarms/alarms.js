// Each check of the script with its verdict, and its alarms.

import { h, paged } from "../shared/dom.js";
import { findingRow, findings } from "../shared/findings.js";
import { counted, number } from "../shared/format.js";

/**
 * @typedef {object} Check
 * @property {string} name
 * @property {string} verdict
 * @property {number} certain
 * @property {number} uncertain
 * @property {string} reservation
 * @property {number | null} listed The most of each kind that the page has, if there were more.
 */

const VERDICTS = ["violated", "inconclusive", "holds"];

/** @param {Check} check */
function card({ name, verdict, certain, uncertain, reservation, listed }) {
  const alarms = findings.filter((finding) => finding.check === name);
  alarms.sort((a, b) => Number(a.role === "doubt") - Number(b.role === "doubt"));
  const remarks = [
    certain > 0 && counted(certain, "alarm"),
    uncertain > 0 && counted(uncertain, "uncertain alarm"),
    listed && `Only the first ${number(listed)} of each kind are listed and marked`,
    reservation,
  ];
  const heading = h(
    "div",
    { class: "bar" },
    h("h3", {}, name),
    h("span", { class: `tag ${verdict}` }, verdict),
    h("span", { class: "muted" }, remarks.filter(Boolean).join(" · ")),
  );
  const list = paged(h("div"), alarms, 5, (alarm) => findingRow(alarm, alarm === alarms[0]));
  return h("div", { class: "card check" }, heading, alarms.length > 0 && list);
}

/**
 * @param {HTMLElement} element
 * @param {{script: string, checks: Check[]} | null} data
 */
export function show(element, data) {
  if (!data) return;
  data.checks.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const about = `${counted(data.checks.length, "check")} in ${data.script}`;
  element.append(h("p", { class: "bar muted" }, about), ...data.checks.map(card));
}
