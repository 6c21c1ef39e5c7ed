// The miner's changes of behaviour, and its sequences by rank.

import { h, paged } from "../shared/dom.js";
import { findingRow, findings } from "../shared/findings.js";
import { number } from "../shared/format.js";

/**
 * @param {HTMLElement} element
 * @param {{totals: string, trained: boolean, listed: number | null} | null} data
 */
export function show(element, data) {
  if (!data) return;
  const remarks = [
    `${data.totals}.`,
    !data.trained && "With no good run to learn from, these are only the most unusual.",
    data.listed && `Only the first ${number(data.listed)} are listed and marked.`,
  ];
  element.append(h("p", { class: "bar muted" }, remarks.filter(Boolean).join(" ")));
  const changes = findings.filter(({ role }) => role === "change");
  const ranked = findings.filter(({ role }) => role === "flagged" || role === "ranked");
  for (const list of [changes, ranked].filter((list) => list.length > 0)) {
    const card = h("div", { class: "card" });
    element.append(
      paged(card, list, list === ranked ? 10 : 3, (it) => findingRow(it, it === list[0])),
    );
  }
}
