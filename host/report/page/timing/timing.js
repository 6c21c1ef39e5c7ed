// A histogram of each name's periods, and of each span's durations.

import { chooser } from "../shared/chooser.js";
import { fill, h, paged } from "../shared/dom.js";
import { jumps, link } from "../shared/focus.js";
import { counted, duration } from "../shared/format.js";
import { byName } from "../shared/series.js";
import { histogram } from "./histogram.js";

/** @typedef {import("../shared/series.js").Series} Series */
/** @typedef {{name: string, series: Series[], measure: "period" | "duration"}} Subject */

/** @param {Subject} subject */
function card({ name, series, measure }) {
  const found = histogram(series, measure);
  if (!found) return h("div");
  const { count, mean, jitter, least, most, bins, isLogarithmic } = found;
  const target = (/** @type {import("./histogram.js").Sample} */ { series, row, value }) => {
    const { index, time } = series.track.lane;
    const from = measure === "period" ? time[row] - value : time[row];
    return { spot: { lane: index, from, to: from + value }, row };
  };
  const tallest = Math.max(...bins.map((bin) => bin.count));
  const step = bins.length > 1 && !isLogarithmic ? bins[0].to - bins[0].from : undefined;
  const bars = bins.map(({ from, to, count, example }) => {
    if (!example) return h("div");
    const title = `${duration(from, step)} to ${duration(to, step)}: ${counted(count, "time")}`;
    const bar = h("div", { style: `height: ${(100 * count) / tallest}%` });
    return h("div", { title, click: () => jumps.send(target(example)) }, bar);
  });
  const [shortest, longest] = [least, most].map((it) => duration(it.value, step));
  const label = `Histogram from ${shortest} to ${longest}`;
  const spread = `jitter ${duration(jitter < 1 ? 0 : jitter)}`;
  return h(
    "div",
    { class: "card" },
    h("h3", {}, name, " ", h("span", { class: "muted" }, measure)),
    h(
      "p",
      { class: "muted small" },
      `mean ${duration(mean)} · ${spread} · ${counted(count, "time")}`,
    ),
    h("div", { class: `histogram ${measure}`, role: "img", "aria-label": label }, bars),
    h(
      "p",
      { class: "ends small" },
      bins.length > 1 && link(`shortest ${shortest}`, target(least)),
      isLogarithmic && h("span", { class: "muted" }, "log scale"),
      link(
        `${bins.length > 1 ? "longest" : count > 1 ? "always" : "once"} ${longest}`,
        target(most),
      ),
    ),
  );
}

/** @param {(series: Series) => boolean} isChosen */
function subjects(isChosen) {
  return /** @type {const} */ (["duration", "period"]).flatMap((measure) =>
    byName.flatMap(({ name, series: all }) => {
      const series = all.filter(isChosen);
      const has = series.some(({ rows, track }) => rows.some((row) => track[measure][row] >= 0));
      return has ? [{ name, series, measure }] : [];
    }),
  );
}

/** @param {HTMLElement} element */
export function show(element) {
  if (subjects(() => true).length === 0) return;
  const cards = h("div");
  const hint = "Nothing is measured across a gap or a boot. A bar leads to one of its times.";
  const bar = chooser(hint, (isChosen) => {
    const chosen = subjects(isChosen);
    const none = chosen.length === 0 && h("p", { class: "muted" }, "Nothing matches.");
    fill(cards, none || paged(h("div", { class: "cards" }), chosen, 12, card));
  });
  element.append(bar, cards);
}
