// Below the lanes: the selected row among its neighbours, and its source.

import { fill, h, swatch } from "../shared/dom.js";
import { headingOf } from "../shared/findings.js";
import { duration } from "../shared/format.js";
import { sourcePane } from "../shared/source.js";
import { isEvent, LATE } from "../shared/trace.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("../shared/series.js").Track} Track */

/** So many rows stand before the selected one, and so many after it. */
const AROUND = 5;

/**
 * A row's time, its name and the rest, as a listing has them.
 * @param {Track} track
 * @param {number} row
 */
export function describe({ lane, duration: took }, row) {
  const kind = lane.kindOf(row);
  const arrow = kind.role === "enter" ? "> " : kind.role === "exit" ? "< " : "";
  const remarks = [
    lane.details(row),
    took[row] >= 0 && `(${duration(took[row])})`,
    lane.flags[row] & LATE && "(late)",
  ];
  return [
    lane.when(row),
    isEvent(kind) ? arrow + kind.name : "",
    remarks.filter(Boolean).join(" "),
  ];
}

/** @param {Scene} scene */
function neighbours(scene) {
  const { track } = scene;
  const places = [scene.selectedPlace];
  for (const step of [-1, 1]) {
    let place = scene.selectedPlace;
    for (let left = AROUND; left > 0 && place >= 0; left--) {
      place = scene.shownFrom(track, place + step, step);
      if (place >= 0) places.push(place);
    }
  }
  return places
    .sort((a, b) => a - b)
    .map((place) => {
      const row = track.all.rows[place];
      const [[when, name, rest], kind] = [describe(track, row), track.lane.kindOf(row)];
      const slot = scene.slots.get(kind.name);
      return h(
        "li",
        {
          class: `is-${kind.role}`,
          "aria-current": `${row === scene.row}`,
          click: () => scene.select(track, row),
        },
        h("span", { class: "muted" }, when),
        h("span", {}, slot !== undefined && swatch(slot), name && h("b", {}, `${name} `), rest),
      );
    });
}

/**
 * @param {HTMLElement} element
 * @param {Scene} scene
 * @returns {string} The same in short, for a screen reader.
 */
export function inspect(element, scene) {
  const { track, row, target } = scene;
  const finding = target?.finding;
  const heading = finding && h("p", { class: "bar" }, headingOf(finding));
  if (row < 0) {
    fill(element, heading, finding && sourcePane(finding.lines)).hidden = !finding;
    return finding?.title ?? track.lane.fullLabel;
  }
  const { lane, period } = track;
  const { name, location } = lane.kindOf(row);
  const about = [
    lane.fullLabel,
    period[row] >= 0 && `${duration(period[row])} after the last ${name}`,
    lane.error[row] > 0 && `time within ± ${duration(lane.error[row] * 1e3)}`,
  ];
  const list = h(
    "div",
    {},
    h("p", { class: "muted small" }, about.filter(Boolean).join(" · ")),
    h("ol", { class: "mono" }, neighbours(scene)),
  );
  const own = location ? [{ name, location }] : [];
  const lines = finding?.lines.length ? finding.lines : own;
  fill(element, heading, h("div", { class: "panes" }, list, lines.length > 0 && sourcePane(lines)));
  element.hidden = false;
  return [finding?.title, lane.fullLabel, ...describe(track, row)].filter(Boolean).join(", ");
}
