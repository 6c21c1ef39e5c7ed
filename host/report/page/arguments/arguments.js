// A plot of each argument, over the stretch that the timeline shows.

import { chooser } from "../shared/chooser.js";
import { fill, h, paged, swatch } from "../shared/dom.js";
import { jumps, link, windows } from "../shared/focus.js";
import { counted, number } from "../shared/format.js";
import { byName, extent } from "../shared/series.js";
import { onTheme, SLOTS } from "../shared/theme.js";
import { isEvent, kinds } from "../shared/trace.js";
import { MAX_WORDS, Plot } from "./plot.js";

/** @typedef {import("../shared/series.js").Track} Track */
/** @typedef {{name: string, argument: string, tracks: Track[]}} Subject */

/** The plots wait until the timeline has been still for so long, so that they never slow it. */
const SETTLE_MS = 150;

/** @type {Map<Element, () => void>} How to draw each card. */
const painters = new Map();
/** @type {Set<Element>} */
const visible = new Set();
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      visible[isIntersecting ? "add" : "delete"](target);
      if (isIntersecting) painters.get(target)?.();
    }
  },
  { rootMargin: "200px" },
);

/** @param {import("./plot.js").Dot} dot */
function target({ track: { lane }, row }) {
  return { spot: { lane: lane.index, from: lane.time[row], to: lane.time[row] }, row };
}

/** @param {Plot} plot */
function caption({ count, skipped, words, least, most }) {
  if (count === 0) return ["It has no number to plot."];
  if (words.length > MAX_WORDS) return [`It is text with more than ${MAX_WORDS} different values.`];
  const counts = counted(count, "value") + (skipped ? `, and ${number(skipped)} not plotted` : "");
  if (words.length > 0) return [counts];
  const ends = [
    link(`least ${least.value}`, target(least)),
    link(`greatest ${most.value}`, target(most)),
  ];
  return [counts, " · ", ends[0], " · ", ends[1]];
}

/** @param {Subject} subject */
function card({ name, argument, tracks }) {
  const canvas = h("canvas", { role: "img", "aria-label": `${argument} of ${name} over time` });
  const about = h("p", { class: "muted small" }, "…");
  const hasKey = tracks.length > 1 && tracks.length <= SLOTS;
  const entry = (/** @type {Track} */ { lane }, /** @type {number} */ slot) =>
    h("span", {}, swatch(slot), lane.fullLabel);
  const key = h("p", { class: "key muted small" }, hasKey && tracks.map(entry));
  const title = h("h3", {}, name, " ", h("span", { class: "muted" }, argument));
  const element = h("div", { class: "card" }, title, about, canvas, key);
  /** @type {Plot | undefined} Made when it is first seen. */
  let plot;
  painters.set(element, () => {
    if (!plot) {
      plot = new Plot(tracks, name, argument);
      fill(about, caption(plot));
    }
    if (plot.count > 0 && plot.words.length <= MAX_WORDS)
      plot.draw(canvas, windows.latest ?? extent);
    else for (const part of [canvas, key]) part.remove();
  });
  canvas.addEventListener("click", (event) => {
    const dot = plot?.nearest(event.offsetX, event.offsetY);
    if (dot) jumps.send(target(dot));
  });
  watcher.observe(element);
  return element;
}

/** @param {HTMLElement} element */
export function show(element) {
  /** @type {Map<string, Set<string>>} */
  const argumentsOf = new Map();
  for (const kind of kinds.filter((kind) => isEvent(kind) && kind.arguments.length > 0)) {
    argumentsOf.set(kind.name, new Set([...(argumentsOf.get(kind.name) ?? []), ...kind.arguments]));
  }
  if (argumentsOf.size === 0) return;
  const cards = h("div");
  const bar = chooser(
    "The plots follow the timeline's zoom. A dot leads to its event.",
    (isChosen) => {
      watcher.disconnect();
      painters.clear();
      visible.clear();
      const subjects = byName.flatMap(({ name, series }) => {
        const tracks = series.filter(isChosen).map((it) => it.track);
        const all = tracks.length > 0 ? [...(argumentsOf.get(name) ?? [])] : [];
        return all.map((argument) => ({ name, argument, tracks }));
      });
      const none = subjects.length === 0 && h("p", { class: "muted" }, "Nothing matches.");
      fill(cards, none || paged(h("div", { class: "cards" }), subjects, 12, card));
    },
  );
  element.append(bar, cards);

  let timer = 0;
  const redraw = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const card of visible) painters.get(card)?.();
    }, SETTLE_MS);
  };
  windows.listen(redraw);
  onTheme(redraw);
  addEventListener("resize", redraw);
}
