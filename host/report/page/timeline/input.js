// The pointer and the keys.

import { fill, h } from "../shared/dom.js";
import { tracks } from "../shared/series.js";
import { describe } from "./inspector.js";
import { marked } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** The pointer may miss a mark by so many pixels. */
const REACH = 5;

/**
 * What is at a point of the lanes: a finding, a row, or only a lane.
 * @param {Scene} scene
 * @param {number} x
 * @param {number} y
 */
function hit(scene, x, y) {
  const band = scene.bands.find((it) => y >= it.top && y < it.top + it.height);
  if (!band || x < scene.left) return { track: band?.track, row: -1 };
  const [{ track, strips, isOpen }, time] = [band, scene.timeAt(x)];
  const mark = marked.find((it) => {
    const isHere = it.spot.lane === null || it.spot.lane === track.lane.index;
    return isHere && Math.abs(scene.x(it.time) - x) <= (y < band.top + 12 ? REACH : 1);
  });
  const under = strips.filter((it) => y >= it.top && y < it.top + it.height);
  const choices = [under, isOpen ? [] : strips].map((some) => some.flatMap((it) => it.series));
  const found = [...choices, [track.boots, track.gaps]].map((all) => scene.nearest(all, time));
  return { track, mark, row: found.find((it) => it.distance * scene.scale <= REACH)?.row ?? -1 };
}

/**
 * @param {Scene} scene
 * @param {HTMLElement} viewport It scrolls, and has the canvas of the lanes.
 * @param {HTMLElement} ruler
 */
export function followPointer(scene, viewport, ruler) {
  const tip = h("div", { class: "tip card mono", hidden: "" });
  viewport.after(tip);
  const pointOf = (/** @type {MouseEvent} */ event) => {
    const { left, top } = viewport.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top + viewport.scrollTop };
  };
  /** @type {{start: number, last: number, isMarking: boolean, hasMoved: boolean} | undefined} */
  let drag;

  const hover = (/** @type {PointerEvent} */ event) => {
    const { x, y } = pointOf(event);
    const { track, row, mark } = hit(scene, x, y);
    const finding = mark && `${mark.finding.title}: ${mark.finding.text}`;
    const text = finding ?? (track && row >= 0 ? describe(track, row).join("  ") : "");
    const name = x < scene.left ? track?.lane.fullLabel : undefined;
    fill(tip, (text || name)?.slice(0, 300)).hidden = !text && !name;
    viewport.style.cursor = tip.hidden ? "" : "pointer";
    const left = Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20);
    tip.style.translate = `${left}px ${event.clientY + 16}px`;
  };
  const click = (/** @type {number} */ x, /** @type {number} */ y) => {
    const { track, row, mark } = hit(scene, x, y);
    if (mark) scene.jump(mark);
    else if (track && x < scene.left) scene.toggle(track);
    else if (track) scene.select(track, row);
  };

  viewport.addEventListener("pointerdown", (event) => {
    const { x } = pointOf(event);
    if (event.button !== 0 || x >= scene.width) return;
    drag = { start: x, last: x, isMarking: event.shiftKey, hasMoved: false };
    viewport.setPointerCapture(event.pointerId);
  });
  viewport.addEventListener("pointermove", (event) => {
    if (!drag) return hover(event);
    const { x } = pointOf(event);
    drag.hasMoved ||= Math.abs(x - drag.start) > 3;
    if (!drag.hasMoved) return;
    tip.hidden = true;
    if (drag.isMarking) scene.marking = [Math.min(drag.start, x), Math.max(drag.start, x)];
    scene.pan(drag.isMarking ? 0 : drag.last - x);
    drag.last = x;
  });
  const release = (/** @type {PointerEvent} */ event) => {
    const [{ x, y }, marking] = [pointOf(event), scene.marking];
    scene.marking = undefined;
    if (marking) scene.place(scene.timeAt(marking[0]), 0, (marking[1] - marking[0]) / scene.scale);
    else if (drag && !drag.hasMoved && event.type === "pointerup") click(x, y);
    drag = undefined;
  };
  viewport.addEventListener("pointerup", release);
  viewport.addEventListener("pointercancel", release);
  viewport.addEventListener("pointerleave", () => {
    tip.hidden = true;
  });
  viewport.addEventListener("dblclick", (event) => {
    const { x } = pointOf(event);
    if (x >= scene.left) scene.zoom(4, scene.timeAt(x));
  });

  // The plain wheel is left to scroll the page and the lanes. A pinch comes as the wheel with Ctrl.
  const wheel = (/** @type {WheelEvent} */ event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    tip.hidden = true;
    if (event.ctrlKey || event.metaKey) {
      const factor = Math.exp(-Math.min(Math.max(down, -40), 40) / 100);
      scene.zoom(factor, scene.timeAt(Math.max(pointOf(event).x, scene.left)));
    } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      scene.pan(across || down);
    } else {
      return;
    }
    event.preventDefault();
  };
  const steer = (/** @type {PointerEvent} */ event) => {
    if (event.type === "pointerdown") ruler.setPointerCapture(event.pointerId);
    if (!ruler.hasPointerCapture(event.pointerId)) return;
    const { whole, left, width } = scene;
    const time =
      whole.from + ((pointOf(event).x - left) / (width - left)) * (whole.to - whole.from);
    scene.place(time, 0.5, scene.to - scene.from);
  };
  for (const element of [viewport, ruler])
    element.addEventListener("wheel", wheel, { passive: false });
  ruler.addEventListener("pointerdown", steer);
  ruler.addEventListener("pointermove", steer);
}

/**
 * @param {Scene} scene
 * @param {number} step
 */
function selectLane(scene, step) {
  const track = tracks[scene.track.lane.index + step];
  if (!track) return;
  const time = scene.track.lane.time[scene.row] ?? (scene.from + scene.to) / 2;
  const shown = track.series.filter((series) => scene.slots.has(series.name));
  scene.select(track, scene.nearest(shown, time).row);
}

/**
 * @param {Scene} scene
 * @param {HTMLElement} viewport
 */
export function followKeys(scene, viewport) {
  const stride = () => (scene.width - scene.left) / 5;
  const selectEnd = (/** @type {number} */ step) => {
    const { rows } = scene.track.all;
    const place = scene.shownFrom(scene.track, step > 0 ? 0 : rows.length - 1, step);
    scene.select(scene.track, rows[place] ?? -1);
  };
  /** @type {[string, () => void][]} */
  const actions = [
    ["+ = w", () => scene.zoom(1.6)],
    ["- _ s", () => scene.zoom(1 / 1.6)],
    ["a", () => scene.pan(-stride())],
    ["d", () => scene.pan(stride())],
    ["0", () => scene.fit()],
    ["arrowleft", () => scene.selectNext(-1)],
    ["arrowright", () => scene.selectNext(1)],
    ["arrowup", () => selectLane(scene, -1)],
    ["arrowdown", () => selectLane(scene, 1)],
    ["home", () => selectEnd(1)],
    ["end", () => selectEnd(-1)],
    ["enter", () => scene.toggle(scene.track)],
    ["n", () => scene.jumpToNext(1)],
    ["p", () => scene.jumpToNext(-1)],
    ["escape", () => scene.select(scene.track, -1)],
  ];
  viewport.addEventListener("keydown", (event) => {
    const action = actions.find(([keys]) => keys.split(" ").includes(event.key.toLowerCase()));
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action[1]();
  });
}
