// One argument over time. Every value in the window is a dot, so no outlier is thinned away.

import { penOf, printable } from "../shared/dom.js";
import { marks } from "../shared/format.js";
import { seek } from "../shared/series.js";
import { SLOTS, theme } from "../shared/theme.js";
import { BOOL, kinds, STRING, strings, timeMarks } from "../shared/trace.js";

/** @typedef {import("../shared/series.js").Track} Track */
/** @typedef {{track: Track, row: number, value: number}} Dot */

const [HEIGHT, LEFT, TOP, BOTTOM] = [150, 62, 8, 22];
/** Text with more different values than this is not plotted. */
export const MAX_WORDS = 8;

/**
 * The values of one argument on one node.
 * @param {Track} track
 * @param {Int32Array} places For each kind of row, where it has the argument, or -1.
 * @param {Map<string, number>} words The level of each text so far.
 */
function gather(track, places, words) {
  const { kind, first, values, tags, time } = track.lane;
  const rows = track.all.rows.filter((row) => places[kind[row]] >= 0);
  const [times, levels] = [new Float64Array(rows.length), new Float64Array(rows.length)];
  const isWord = new Uint8Array(rows.length);
  for (let place = 0; place < rows.length; place++) {
    const at = first[rows[place]] + places[kind[rows[place]]];
    times[place] = time[rows[place]];
    levels[place] = values[at];
    if (tags[at] !== STRING && tags[at] !== BOOL) continue;
    const word = tags[at] === STRING ? strings[values[at]] : `${values[at] === 1}`;
    // So that false is below true, whichever comes first.
    if (tags[at] === BOOL && words.size === 0) words.set("false", 0).set("true", 1);
    if (word && !words.has(word) && words.size <= MAX_WORDS) words.set(word, words.size);
    levels[place] = words.get(word) ?? Number.NaN;
    isWord[place] = 1;
  }
  return { track, rows, times, levels, isWord };
}

export class Plot {
  /**
   * @param {Track[]} tracks
   * @param {string} name
   * @param {string} argument
   */
  constructor(tracks, name, argument) {
    const places = Int32Array.from(kinds, (it) =>
      it.name === name ? it.arguments.indexOf(argument) : -1,
    );
    /** @type {Map<string, number>} */
    const words = new Map();
    this.lines = tracks.map((track) => gather(track, places, words));
    const hasNumbers = this.lines.some((line) => line.isWord.includes(0));
    this.words = hasNumbers ? [] : [...words.keys()];
    [this.least, this.most] = [1, -1].map((sign) => ({
      track: tracks[0],
      row: 0,
      value: sign / 0,
    }));
    this.count = 0;
    /** How many values cannot be plotted, such as text among numbers. */
    this.skipped = 0;
    for (const { track, rows, levels, isWord } of this.lines) {
      for (let place = 0; place < rows.length; place++) {
        const value = levels[place];
        if (!Number.isFinite(value) || (hasNumbers && isWord[place])) {
          levels[place] = Number.NaN;
          this.skipped++;
          continue;
        }
        this.count++;
        if (value < this.least.value) this.least = { track, row: rows[place], value };
        if (value > this.most.value) this.most = { track, row: rows[place], value };
      }
    }
    this.window = { from: 0, to: 1 };
    this.width = 1;
    /** The ends of the vertical axis. */
    this.low = this.least.value;
    this.high = this.most.value;
  }

  /** @param {number} value */
  y(value) {
    // Halved, so that the greatest floats do not overflow.
    const [low, high] = [this.low / 2, this.high / 2];
    const share = high > low ? (value / 2 - low) / (high - low) : 0.5;
    return TOP + (1 - share) * (HEIGHT - TOP - BOTTOM - 6);
  }

  /**
   * Visits each value in the window, with its place on the canvas.
   * @param {(line: number, place: number, x: number, y: number) => void} visit
   */
  each(visit) {
    const { from, to } = this.window;
    const scale = (this.width - LEFT - 4) / (to - from);
    this.lines.forEach(({ times, levels }, line) => {
      for (let place = seek(times, from); place < times.length && times[place] <= to; place++) {
        if (Number.isNaN(levels[place])) continue;
        visit(line, place, LEFT + (times[place] - from) * scale, this.y(levels[place]));
      }
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Dot | undefined}
   */
  nearest(x, y) {
    let [least, found] = [400, /** @type {Dot | undefined} */ (undefined)];
    this.each((line, place, across, down) => {
      const distance = (across - x) ** 2 + (down - y) ** 2;
      if (distance >= least) return;
      const { track, rows, levels } = this.lines[line];
      [least, found] = [distance, { track, row: rows[place], value: levels[place] }];
    });
    return found;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{from: number, to: number}} window
   */
  draw(canvas, window) {
    const width = Math.max(canvas.clientWidth, LEFT + 10);
    Object.assign(this, { window, width });
    if (this.words.length === 0) this.fit();
    const pen = penOf(canvas, width, HEIGHT);
    const image = pen.createImageData(canvas.width, canvas.height);
    const [pixels, ratio, stride] = [
      new Uint32Array(image.data.buffer),
      devicePixelRatio,
      image.width,
    ];
    const shown = this.lines.reduce((sum, { times }) => {
      return sum + seek(times, window.to) - seek(times, window.from);
    }, 0);
    const size = Math.round((shown > 50_000 ? 1 : shown > 600 ? 2 : 3) * ratio);
    this.each((line, _, x, y) => {
      const colour = theme.pixels[this.slotOf(line)] | 0xff000000;
      const corner = Math.floor(y * ratio - size / 2) * stride + Math.floor(x * ratio - size / 2);
      for (let down = 0; down < size; down++) {
        for (let across = 0; across < size; across++)
          pixels[corner + down * stride + across] = colour;
      }
    });
    pen.putImageData(image, 0, 0);
    pen.globalCompositeOperation = "destination-over";
    this.drawAxes(pen);
    pen.globalCompositeOperation = "source-over";
  }

  /** Fits the vertical axis to the values in the window, if there are any. */
  fit() {
    let [low, high] = [this.most.value, this.least.value];
    this.each((line, place) => {
      low = Math.min(low, this.lines[line].levels[place]);
      high = Math.max(high, this.lines[line].levels[place]);
    });
    [this.low, this.high] = [Math.min(low, high), Math.max(low, high)];
  }

  /** With more nodes than colours, all have one. @param {number} line */
  slotOf(line) {
    return this.lines.length > SLOTS ? 0 : line;
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxes(pen) {
    const { low, high, width, window } = this;
    const areWhole = Number.isInteger(low) && Number.isInteger(high);
    const round = marks(low, high, 4, areWhole ? 1 : 0).values;
    const numbers = round.length > 1 ? round : [...new Set([low, high])];
    const levels = this.words.length > 0 ? [...this.words.keys()] : numbers;
    pen.font = theme.font.replace("12px", "11px");
    pen.textAlign = "right";
    for (const level of levels) {
      const text = this.words[level] ?? `${Number(level.toPrecision(10))}`;
      const short = this.words.length > 0 && text.length > 10 ? `${text.slice(0, 9)}…` : text;
      pen.fillStyle = theme.colours.muted;
      pen.fillText(printable(short), LEFT - 7, this.y(level), LEFT - 7);
      pen.fillStyle = theme.colours.line;
      pen.fillRect(LEFT, Math.floor(this.y(level)), width - LEFT, 1);
    }
    pen.textAlign = "center";
    pen.fillStyle = theme.colours.muted;
    for (const { at, text } of timeMarks(window.from, window.to, (width - LEFT) / 90)) {
      const x = LEFT + ((at - window.from) / (window.to - window.from)) * (width - LEFT - 4);
      if (x + pen.measureText(text).width / 2 < width) pen.fillText(text, x, HEIGHT - 10);
    }
  }
}
