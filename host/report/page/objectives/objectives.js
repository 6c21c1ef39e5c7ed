// The verdict on each objective, and the run that decides it.

import { h } from "../shared/dom.js";
import { counted, number } from "../shared/format.js";
import { chart } from "./chart.js";

/**
 * @typedef {object} Objective
 * @property {string} name
 * @property {string} formula
 * @property {[string, number] | null} location
 * @property {string} verdict
 * @property {string} reason
 * @property {number | null} faults
 * @property {[string, string | null][]} notices
 * @property {number} states
 * @property {number} bytes
 * @property {number} seconds
 * @property {import("./chart.js").Scenario | null} scenario
 */

const VERDICTS = ["violated", "inconclusive", "holds"];

/** @param {Objective} it */
function card(it) {
  const heading = h(
    "div",
    { class: "bar" },
    h("h3", {}, it.name),
    h("span", { class: `tag ${it.verdict}` }, it.verdict),
    h("span", {}, it.reason),
    it.faults !== null && h("span", {}, `· it takes ${counted(it.faults, "fault")}`),
  );
  const effort = `${counted(it.states, "state")} of ${it.bytes} bytes, ${it.seconds.toFixed(1)} s`;
  const about = [it.formula !== it.name && it.formula, it.location?.join(":"), effort];
  const notices = it.notices.map((parts) =>
    h("p", { class: "banner small" }, parts.filter(Boolean).join(" · ")),
  );
  const run = it.scenario && chart(it.scenario);
  return h(
    "div",
    { class: "card objective" },
    heading,
    h("p", { class: "mono muted" }, about.filter(Boolean).join("  ·  ")),
    notices,
    it.verdict === "holds" && run ? h("details", {}, h("summary", {}, "The run"), run) : run,
  );
}

/**
 * @param {HTMLElement} element
 * @param {{verdict: string, headline: string, lines: number, bounds: string[], objectives: Objective[]}} data
 */
export function show(element, { verdict, headline, lines, bounds, objectives }) {
  objectives.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const facts = [`source: ${number(lines)} lines`, ...bounds];
  const head = h(
    "div",
    { class: `card objective overall ${verdict}` },
    h("strong", {}, headline),
    facts.map((fact) => h("p", { class: "muted" }, fact)),
  );
  element.append(head, ...objectives.map(card));
}
