// What is wrong, worst first, and the run's totals.

import { h, paged } from "../shared/dom.js";
import { findings } from "../shared/findings.js";
import { showButton } from "../shared/focus.js";

/**
 * @typedef {object} Problem
 * @property {string} tone
 * @property {string} title
 * @property {string} text
 * @property {number | null} finding
 * @property {import("../shared/focus.js").Spot | null} spot
 */

const SIGNS = new Map([
  ["bad", "✕"],
  ["doubt", "!"],
  ["good", "✓"],
]);

/** @param {Problem} problem */
function row({ tone, title, text, ...place }, isFirst = false) {
  const finding = place.finding === null ? undefined : findings[place.finding];
  const spot = finding?.at.spot ?? place.spot;
  return h(
    "div",
    { class: `problem ${tone}${isFirst ? " headline" : ""}` },
    h("span", { class: "sign", "aria-hidden": "true" }, SIGNS.get(tone) ?? "i"),
    h("p", {}, h("strong", {}, title), " ", h("span", { class: "muted" }, text)),
    spot && showButton(title, { spot, finding }),
  );
}

/**
 * @param {HTMLElement} element
 * @param {object} data
 * @param {string} data.tone
 * @param {string} data.headline
 * @param {Problem[]} data.problems
 * @param {string | null} data.shortfall
 * @param {[string, string][]} data.facts
 */
export function show(element, { tone, headline, problems, shortfall, facts }) {
  const worst = problems[0]?.title === headline ? problems.shift() : undefined;
  const first = worst ?? { tone, title: headline, text: "", finding: null, spot: null };
  const totals = facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  element.className = `card ${tone}`;
  element.append(
    row(first, true),
    paged(h("div"), problems, 6, (problem) => row(problem)),
    shortfall ? h("p", { class: "banner" }, shortfall) : "",
    h("dl", { class: "totals" }, totals),
  );
}
