// Draws the lanes that are in sight. The work grows with the pixels, and hardly with the events.

import { penOf, printable } from "../shared/dom.js";
import { duration } from "../shared/format.js";
import { seek } from "../shared/series.js";
import { theme } from "../shared/theme.js";
import { timeMarks } from "../shared/trace.js";
import { drawFindings, drawTarget } from "./ruler.js";
import { HEADING } from "./scene.js";

/** @typedef {import("./scene.js").Scene} Scene */
/** @typedef {import("./scene.js").Band} Band */
/** @typedef {import("./scene.js").Strip} Strip */
/** @typedef {import("../shared/series.js").Series} Series */
/** @typedef {CanvasRenderingContext2D} Pen */

/** Events are counted in cells of so many pixels. */
const CELL = 2;
/** A row with more in sight gets no labels. */
const MAX_LABELS = 150;

const sheet = document.createElement("canvas");

/**
 * Adds to each cell how many of a series' rows touch it.
 * @param {Scene} scene
 * @param {Series} series
 * @param {Uint32Array} counts
 */
function count({ from, scale }, { starts, reach }, counts) {
  const perCell = CELL / scale;
  let place = seek(reach, from);
  while (place < starts.length) {
    const cell = Math.max(Math.floor((starts[place] - from) / perCell), 0);
    if (cell >= counts.length) return;
    const next = seek(starts, from + (cell + 1) * perCell, place + 1);
    const last = Math.min(Math.floor((reach[next - 1] - from) / perCell), counts.length - 1);
    counts[cell] += next - place;
    for (let covered = cell + 1; covered <= last; covered++) counts[covered] ||= 1;
    place = next;
  }
}

/**
 * Makes one line of pixels of each strip, and stretches that: far quicker than a rectangle a cell.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Strip[]} strips
 */
function drawMarks(pen, scene, strips) {
  const cells = Math.ceil((scene.width - scene.left) / CELL);
  if (strips.length === 0 || cells <= 0) return;
  const image = new ImageData(cells, strips.length);
  const [pixels, counts] = [new Uint32Array(image.data.buffer), new Uint32Array(cells)];
  strips.forEach(({ series, slot }, line) => {
    counts.fill(0);
    for (const one of series) count(scene, one, counts);
    let most = 1;
    for (let cell = 0; cell < cells; cell++) most = Math.max(most, counts[cell]);
    // Where a strip is crowded, its shade shows the rate.
    const [floor, colour] = [most < 10 ? 255 : 130, theme.pixels[slot]];
    for (let cell = 0; cell < cells; cell++) {
      if (counts[cell] === 0) continue;
      pixels[line * cells + cell] =
        colour | ((floor + ((255 - floor) * counts[cell]) / most) << 24);
    }
  });
  if (sheet.width < cells || sheet.height < strips.length) {
    Object.assign(sheet, { width: cells, height: strips.length + 32 });
  }
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  strips.forEach(({ top, height }, line) => {
    const [above, below] = height > 16 ? [3, 3] : [0, 1];
    const across = cells * CELL;
    pen.drawImage(
      sheet,
      0,
      line,
      cells,
      1,
      scene.left,
      top + above,
      across,
      height - above - below,
    );
  });
}

/**
 * Visits the rows of a series that are in sight, but only one in each few pixels.
 * @param {Scene} scene
 * @param {Series} series
 * @param {(row: number, x: number, end: number, next: number) => void} visit
 */
function inSight(scene, { rows, starts, reach }, visit) {
  const clamped = (/** @type {number} */ time) =>
    Math.min(Math.max(scene.x(time), scene.left - 4), scene.width + 4);
  let place = seek(reach, scene.from);
  while (place < rows.length && starts[place] <= scene.to) {
    const next = seek(starts, Math.max(starts[place], scene.from) + CELL / scene.scale, place + 1);
    const following = clamped(starts[place + 1] ?? scene.to);
    visit(rows[place], clamped(starts[place]), clamped(reach[next - 1]), following);
    place = next;
  }
}

/**
 * As much of a text as there is room for, or nothing if that is fewer than `least` letters.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} room
 */
function fitted(pen, text, room, least = 4) {
  const shown = printable(text.slice(0, 200));
  const width = pen.measureText(shown).width;
  if (width <= room) return shown;
  const length = Math.floor((shown.length * (room - 12)) / width);
  return length >= least ? `${shown.slice(0, length)}…` : "";
}

/**
 * Writes each span's duration and each event's arguments, where there is room.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Strip} strip
 */
function drawLabels(pen, scene, { series: [series], top, height }) {
  if (seek(series.starts, scene.to) - seek(series.reach, scene.from) > MAX_LABELS) return;
  const { lane, duration: took, isCut } = series.track;
  inSight(scene, series, (row, x, end, next) => {
    const length = took[row] >= 0 ? duration(took[row]) : isCut[row] ? "no exit" : "";
    const [start, stop] = [Math.max(x, scene.left), next > x + CELL ? Math.min(end, next) : end];
    const isInside = stop - start > 70;
    const [at, room] = isInside ? [start + 5, stop - start - 8] : [end + 6, next - end - 10];
    if (end - x > 6) {
      // Spans that follow each other at once would look like one.
      pen.fillStyle = theme.colours.card;
      pen.fillRect(x - 2, top, 1, height);
    }
    if (room < 24) return;
    pen.fillStyle = isInside ? theme.colours.card : theme.colours.muted;
    pen.fillText(
      fitted(pen, `${length} ${lane.details(row)}`.trim(), room, length.length || 14),
      at,
      top + height / 2 + 0.5,
    );
  });
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Band} band
 */
function drawGapsAndBoots(pen, scene, { track, top, height, isOpen }) {
  const { colours } = theme;
  const label = (
    /** @type {number} */ row,
    /** @type {number} */ x,
    /** @type {number} */ next,
  ) => {
    if (!isOpen || next - x < 60) return;
    pen.fillText(fitted(pen, track.lane.details(row), next - x - 14), x + 9, top + 12);
  };
  let covered = 0;
  inSight(scene, track.gaps, (row, x, end, next) => {
    const [from, to] = [Math.max(Math.floor(x), covered), Math.ceil(Math.max(end, x + CELL))];
    covered = Math.max(covered, to);
    pen.fillStyle = `${colours.gap}48`;
    pen.fillRect(from, top, covered - from, height - 1);
    pen.fillStyle = colours.gap;
    pen.fillRect(from, top, covered - from, 3);
    pen.fillStyle = colours.doubt;
    label(row, Math.max(x, scene.left), next);
  });
  inSight(scene, track.boots, (row, x, _, next) => {
    pen.fillStyle = colours.text;
    pen.fillRect(Math.floor(x), top + 2, 1, height - 5);
    pen.fill(new Path2D(`M${Math.floor(x) + 1} ${top + 2}l6 3.5l-6 3.5z`));
    pen.fillStyle = colours.muted;
    const gap = track.gaps.starts[seek(track.gaps.starts, track.lane.time[row])];
    label(row, x, Math.min(next, scene.x(gap ?? scene.to)));
  });
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Band} band
 * @param {Strip[]} strips Those that are in sight.
 */
function drawNames(pen, scene, { track, top, height, isOpen }, strips) {
  const { colours } = theme;
  const middle = top + (isOpen ? HEADING + 2 : height) / 2;
  const isSelected = track === scene.track && (scene.row >= 0 || scene.target !== undefined);
  pen.fillStyle = isSelected ? colours.raised : colours.card;
  pen.fillRect(0, top, scene.left, height);
  pen.fillStyle = colours.line;
  pen.fillRect(0, top + height - 1, scene.width, 1);
  pen.fillRect(scene.left - 1, top, 1, height);
  pen.fillStyle = colours.muted;
  pen.fill(new Path2D(isOpen ? `M10 ${middle - 3}h8l-4 5z` : `M12 ${middle - 5}v8l5 -4z`));
  for (const strip of isOpen ? strips : []) {
    const name = fitted(pen, strip.series[0].name, scene.left - 30);
    pen.fillText(name, 24, strip.top + strip.height / 2);
  }
  pen.fillStyle = colours.text;
  pen.fillText(fitted(pen, track.lane.fullLabel, scene.left - 30), 24, middle);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
function drawSelection(pen, scene) {
  const { track, row } = scene;
  if (row < 0) return;
  const band = scene.bands[track.lane.index];
  const name = track.lane.kindOf(row).name;
  const { top, height } =
    band.strips.find((it) => it.series.some((one) => one.name === name)) ?? band;
  const [x, end] = [track.lane.time[row], track.end[row]].map((time) => {
    return Math.min(Math.max(Math.round(scene.x(time)), -10), scene.width + 10);
  });
  pen.strokeStyle = theme.colours.text;
  pen.lineWidth = 1.5;
  const grow = height < 8 ? 2 : 0;
  pen.strokeRect(x - 4, top - grow, end - x + 8, height + 2 * grow);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} scrolled
 * @param {number} height
 */
export function drawLanes(canvas, scene, scrolled, height) {
  const pen = penOf(canvas, scene.width, height);
  pen.translate(0, -scrolled);
  pen.font = theme.font;
  const isSeen = (/** @type {{top: number, height: number}} */ it) =>
    it.top < scrolled + height && it.top + it.height > scrolled;
  const bands = scene.bands.filter(isSeen);
  const stripsOf = (/** @type {Band} */ band) =>
    band.strips.filter((strip) => isSeen(strip) && strip.series.length > 0);

  pen.fillStyle = theme.colours.raised;
  for (const { at } of timeMarks(scene.from, scene.to, (scene.width - scene.left) / 110)) {
    pen.fillRect(Math.floor(scene.x(at)), scrolled, 1, height);
  }
  drawTarget(pen, scene);
  drawMarks(pen, scene, bands.flatMap(stripsOf));
  for (const band of bands) {
    drawGapsAndBoots(pen, scene, band);
    for (const strip of band.isOpen ? stripsOf(band) : []) drawLabels(pen, scene, strip);
  }
  drawFindings(pen, scene, scrolled, height);
  drawSelection(pen, scene);
  if (scene.marking) {
    pen.fillStyle = `${theme.colours.accent}30`;
    pen.fillRect(scene.marking[0], scrolled, scene.marking[1] - scene.marking[0], height);
  }
  for (const band of bands) drawNames(pen, scene, band, stripsOf(band));
}
