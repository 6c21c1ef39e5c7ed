// A lane for each node, with its controls.

import { nameField } from "../shared/chooser.js";
import { button, fill, h, printable, swatch } from "../shared/dom.js";
import { jumps, windows } from "../shared/focus.js";
import { counted } from "../shared/format.js";
import { byName, tracks } from "../shared/series.js";
import { onTheme, SLOTS } from "../shared/theme.js";
import { isTimed, lanes } from "../shared/trace.js";
import { followKeys, followPointer } from "./input.js";
import { inspect } from "./inspector.js";
import { drawLanes } from "./lanes.js";
import { drawRuler } from "./ruler.js";
import { marked, Scene } from "./scene.js";

const HELP = [
  ["Ctrl+wheel, + −", "zoom"],
  ["drag, A D", "pan"],
  ["Shift+drag", "zoom to"],
  ["← →", "event"],
  ["↑ ↓", "node"],
  ["Enter", "open a node"],
  ["N P", "finding"],
  ["0", "all"],
];

/** @param {Scene} scene */
function legend({ slots }) {
  const names = [...slots.keys()];
  const others = names.length > SLOTS ? counted(names.splice(SLOTS - 1).length, "other") : [];
  const entries = names.concat(others).map((name, slot) => h("span", {}, swatch(slot), name));
  const signs = [
    tracks.some((track) => track.gaps.rows.length > 0) && "gap",
    tracks.some((track) => track.boots.rows.length > 0) && "boot",
    marked.some((it) => it.finding.check !== null) && "alarm",
    marked.some((it) => it.finding.check === null) && "anomaly",
  ];
  const sign = (/** @type {string} */ it) =>
    h("span", {}, h("span", { class: `swatch of-${it}` }), it);
  return [...entries, ...signs.map((it) => it && sign(it))];
}

/**
 * @param {Scene} scene
 * @param {() => void} onFilter
 */
function controls(scene, onFilter) {
  const names = nameField((matches) => {
    scene.filter(matches);
    onFilter();
  });
  return [
    names,
    button("−", () => scene.zoom(1 / 2), { "aria-label": "Zoom out" }),
    button("+", () => scene.zoom(2), { "aria-label": "Zoom in" }),
    button("All", () => scene.fit(), { "aria-label": "Show the whole run" }),
    marked.length > 0 &&
      button("‹", () => scene.jumpToNext(-1), { "aria-label": "Previous finding" }),
    marked.length > 0 && button("Next finding ›", () => scene.jumpToNext(1)),
  ];
}

/** Room for the longest label, within reason. @param {number} width */
function labelWidth(width) {
  const labels = [...lanes.map((lane) => lane.fullLabel), ...byName.map((it) => it.name)];
  const longest = labels.reduce((most, label) => Math.max(most, label.length), 10);
  return Math.round(Math.min(36 + 7.4 * longest, 260, width / 3));
}

/**
 * @param {HTMLElement} element
 * @param {{omissions: string[]}} data
 */
export function show(element, { omissions }) {
  if (!lanes.some((lane) => lane.count > 0)) return;
  const [ruler, canvas] = [h("canvas", { class: "ruler" }), h("canvas")];
  const content = h("div", {}, canvas);
  const viewport = h("div", { class: "lanes", tabindex: "0", role: "application" }, content);
  viewport.ariaLabel = "Timeline";
  viewport.setAttribute("aria-describedby", "timeline-help");
  const inspector = h("div", { class: "inspector", hidden: "" });
  const status = h("p", { class: "unseen", role: "status" });
  const key = h("p", { class: "key small" });

  let isDue = false;
  /** @type {unknown[]} What the inspector shows. */
  let inspected = [];
  const later = () => {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  };
  const reveal = () => {
    const { top, height } = scene.bands[scene.track.lane.index];
    const least = Math.min(top + height - viewport.clientHeight, top);
    viewport.scrollTop = Math.min(Math.max(viewport.scrollTop, least), top);
  };
  const draw = () => {
    isDue = false;
    content.style.height = `${scene.height}px`;
    const now = [scene.track, scene.row, scene.target, scene.slots];
    if (now.some((part, place) => part !== inspected[place])) {
      status.textContent = printable(inspect(inspector, scene));
      if (inspected.length > 0) reveal();
      inspected = now;
    }
    const { clientWidth, clientHeight, scrollTop } = viewport;
    if (clientWidth !== scene.width) scene.left = labelWidth(clientWidth);
    scene.width = clientWidth;
    ruler.style.width = canvas.style.width = `${clientWidth}px`;
    canvas.style.height = `${clientHeight}px`;
    drawRuler(ruler, scene);
    drawLanes(canvas, scene, scrollTop, clientHeight);
    const { from, to } = scene;
    if (from !== windows.latest?.from || to !== windows.latest.to) windows.send({ from, to });
    Object.assign(viewport.dataset, { from, to });
  };
  const scene = new Scene(later);
  scene.width = 0;

  const untimed = lanes.some((lane) => !lane.timed && lane.count > 0);
  const order = isTimed
    ? "A run that has no times is shown with its items 1 ms apart."
    : "The input has no times, so the axis counts items.";
  const help = HELP.map(([keys, action]) => h("span", {}, h("kbd", {}, keys), ` ${action}`));
  fill(
    element,
    omissions.length > 0 && h("p", { class: "banner" }, omissions.join(" ")),
    untimed && h("p", { class: "bar muted" }, order),
    h(
      "div",
      { class: "card" },
      h(
        "div",
        { class: "bar" },
        fill(key, legend(scene)),
        controls(scene, () => fill(key, legend(scene))),
      ),
      ruler,
      viewport,
      inspector,
    ),
    h("p", { id: "timeline-help", class: "key muted small" }, help),
    status,
  );
  followPointer(scene, viewport, ruler);
  followKeys(scene, viewport);
  viewport.addEventListener("scroll", later);
  new ResizeObserver(later).observe(viewport);
  onTheme(later);
  jumps.listen((target) => {
    scene.jump(target);
    draw();
    element.parentElement?.scrollIntoView();
    viewport.focus({ preventScroll: true });
  });
  draw();
}
