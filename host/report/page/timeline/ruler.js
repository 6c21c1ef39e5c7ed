// The axis, the overview of the whole run above it, and the marks of findings.

import { penOf } from "../shared/dom.js";
import { counted, duration } from "../shared/format.js";
import { theme } from "../shared/theme.js";
import { isTimed, STEP, timeMarks } from "../shared/trace.js";
import { marked } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */

const [HEIGHT, OVERVIEW] = [38, 14];
const COLOURS = { alarm: "bad", doubt: "doubt", flagged: "odd", ranked: "odd", change: "odd" };

/**
 * Where a time is in the overview.
 * @param {Scene} scene
 * @param {number} time
 */
function overviewX({ whole, left, width }, time) {
  return left + ((time - whole.from) / (whole.to - whole.from)) * (width - left);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
export function drawRuler(canvas, scene) {
  const { from, to, left, width } = scene;
  const [pen, { colours }] = [penOf(canvas, width, HEIGHT), theme];
  pen.font = theme.font;
  pen.fillStyle = colours.raised;
  pen.fillRect(left, 2, width - left, OVERVIEW - 4);
  const [start, end] = [overviewX(scene, from), overviewX(scene, to)];
  pen.fillStyle = `${colours.accent}38`;
  pen.fillRect(start - 1, 2, Math.max(end - start + 1, 4), OVERVIEW - 4);
  let last = -1;
  for (const { finding, time } of marked) {
    const x = Math.floor(overviewX(scene, time));
    if (x === last && finding.role !== "alarm") continue;
    last = x;
    pen.fillStyle = colours[COLOURS[finding.role]];
    pen.fillRect(x, 2, 2, OVERVIEW - 4);
  }
  for (const { at, text } of timeMarks(from, to, (width - left) / 110)) {
    const x = Math.floor(scene.x(at));
    pen.fillStyle = colours.line;
    pen.fillRect(x, OVERVIEW + 4, 1, HEIGHT);
    pen.fillStyle = colours.muted;
    if (x + 5 + pen.measureText(text).width < width) pen.fillText(text, x + 5, OVERVIEW + 13);
  }
  pen.fillStyle = colours.muted;
  const length = isTimed ? duration(to - from) : counted(Math.round((to - from) / STEP), "item");
  pen.fillText(`↔ ${length}`, 10, OVERVIEW + 13, left - 14);
}

/**
 * Tints the stretch that the last jump led to.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 */
export function drawTarget(pen, scene) {
  if (!scene.target) return;
  const { spot, finding } = scene.target;
  const { top, height } =
    spot.lane === null ? { top: 0, height: scene.height } : scene.bands[spot.lane];
  const [from, to] = [Math.max(scene.x(spot.from), 0), Math.min(scene.x(spot.to), scene.width)];
  pen.fillStyle = `${theme.colours[finding ? COLOURS[finding.role] : "accent"]}1c`;
  if (to > from) pen.fillRect(from, top, to - from, height - 1);
}

/**
 * Draws each finding across its lane, or across all if it is about no node.
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {number} scrolled
 * @param {number} height
 */
export function drawFindings(pen, scene, scrolled, height) {
  const whole = { top: scrolled, height };
  /** @type {Map<number | null, number>} Where each lane's last mark is. */
  const drawn = new Map();
  for (const { finding, spot, time } of marked) {
    const band = spot.lane === null ? whole : scene.bands[spot.lane];
    const isSeen = band.top < scrolled + height && band.top + band.height > scrolled;
    const x = Math.round(scene.x(time));
    if (!isSeen || time < scene.from || time > scene.to || x - (drawn.get(spot.lane) ?? 0) < 3)
      continue;
    drawn.set(spot.lane, x);
    pen.fillStyle = theme.colours[COLOURS[finding.role]];
    pen.fillRect(x - 1, band.top, 2, band.height - 1);
    // The shape tells the two apart without their colours.
    const head = finding.check === null ? "l5 5l-5 5l-5 -5z" : "h6l-6 9l-6 -9z";
    pen.fill(new Path2D(`M${x} ${band.top}${head}`));
  }
}
