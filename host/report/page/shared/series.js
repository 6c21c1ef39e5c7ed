// Sorts each node's rows by name, pairs the ends of spans, and measures as `motetrace stats` does.

import { kinds, lanes, RECOVERED, STEP } from "./trace.js";

/** @typedef {import("./trace.js").Lane} Lane */

/** Deeper than a mote's stack goes, so these are spans that are never left. */
const MAX_OPEN = 256;

/** Every name, of which a span's two ends share one. */
const names = [...new Set(kinds.map((kind) => kind.name))];
const numbers = new Map(names.map((name, index) => [name, index]));
const nameOf = kinds.map((kind) => numbers.get(kind.name) ?? 0);

/**
 * The first place from `low` on whose value is at least `value`. It is quick if that is near.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function seek(sorted, value, low = 0) {
  let high = low;
  for (let stride = 1; high < sorted.length && sorted[high] < value; stride *= 2) {
    low = high + 1;
    high += stride;
  }
  high = Math.min(high, sorted.length);
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Some rows of one lane, in the order of their times. */
export class Series {
  /**
   * @param {Track} track
   * @param {string} name
   * @param {Uint32Array} rows
   */
  constructor(track, name, rows) {
    const { time } = track.lane;
    this.track = track;
    this.name = name;
    this.rows = rows;
    // A late record is out of order.
    if (rows.some((row, place) => place > 0 && time[row] < time[rows[place - 1]])) {
      rows.sort((a, b) => time[a] - time[b] || a - b);
    }
    this.starts = new Float64Array(rows.length);
    /** The latest end so far, which unlike the ends can be searched. */
    this.reach = new Float64Array(rows.length);
    let reach = Number.NEGATIVE_INFINITY;
    for (let place = 0; place < rows.length; place++) {
      const row = rows[place];
      reach = Math.max(reach, track.end[row]);
      this.starts[place] = time[row];
      this.reach[place] = reach;
    }
  }
}

/** A lane, and what follows from its rows. */
export class Track {
  /** @param {Lane} lane */
  constructor(lane) {
    this.lane = lane;
    /** Where each row's bar ends. */
    this.end = lane.time.slice();
    /** Since the one before of the same name, or NaN. */
    this.period = new Float64Array(lane.count).fill(Number.NaN);
    /** At both ends of a span that is whole, or NaN. */
    this.duration = new Float64Array(lane.count).fill(Number.NaN);
    /** Whether it is the entry of a span whose exit is not known. */
    this.isCut = new Uint8Array(lane.count);
    const { byName, gaps, boots } = this.measure();
    const series = (/** @type {string} */ name, /** @type {number[]} */ rows) =>
      new Series(this, name, Uint32Array.from(rows));
    /** One for each name, by first appearance. An exit is there only if its entry is not. */
    this.series = [...byName].map(([name, it]) => series(names[name], it.rows));
    this.gaps = series("", gaps);
    this.boots = series("", boots);
    const everyRow = new Uint32Array(lane.count);
    for (let row = 0; row < lane.count; row++) everyRow[row] = row;
    this.all = new Series(this, "", everyRow);
  }

  measure() {
    const { count, kind, flags, time, ownTime, values, first } = this.lane;
    /** @type {Map<number, {rows: number[], open: number[], last: number}>} */
    const byName = new Map();
    const [gaps, boots] = /** @type {number[][]} */ ([[], []]);
    // Nothing is measured from a row before this one.
    let era = 0;
    const cut = (/** @type {number} */ at, /** @type {boolean} */ sparesProbes) => {
      for (const { open } of byName.values()) {
        if (open.length === 0 || (sparesProbes && kinds[kind[open[0]]].probe)) continue;
        for (const entry of open.splice(0)) this.end[entry] = Math.max(at, time[entry]);
      }
    };
    for (let row = 0; row < count; row++) {
      const { role } = kinds[kind[row]];
      if (role === "gap" || role === "boot") {
        era = row;
        (role === "gap" ? gaps : boots).push(row);
        if (role === "gap") this.end[row] += values[first[row] + 1];
        cut(time[role === "gap" ? row : Math.max(row - 1, 0)], role === "gap");
        continue;
      }
      let it = byName.get(nameOf[kind[row]]);
      if (!it) {
        it = { rows: [], open: [], last: -1 };
        byName.set(nameOf[kind[row]], it);
      }
      const isInOrder = !(flags[row] & RECOVERED);
      const entry = role === "exit" && isInOrder ? it.open.pop() : undefined;
      if (entry !== undefined) {
        this.end[entry] = Math.max(time[row], time[entry]);
        this.isCut[entry] = 0;
        const took = ownTime[row] - ownTime[entry];
        if (entry >= era && took >= 0) this.duration[entry] = this.duration[row] = took;
        continue;
      }
      it.rows.push(row);
      if (!isInOrder || (role !== "event" && role !== "enter")) continue;
      if (it.last >= era && ownTime[row] >= ownTime[it.last]) {
        this.period[row] = ownTime[row] - ownTime[it.last];
      }
      it.last = row;
      if (role === "enter") {
        this.isCut[row] = 1;
        if (it.open.push(row) > MAX_OPEN) it.open.shift();
      }
    }
    cut(Math.max(time[count - 1], this.lane.heard), false);
    return { byName, gaps, boots };
  }
}

export const tracks = lanes.map((lane) => new Track(lane));

/** All series of each name, the commonest name first. */
export const byName = (() => {
  /** @type {Map<string, {name: string, count: number, series: Series[]}>} */
  const all = new Map();
  for (const series of tracks.flatMap((track) => track.series)) {
    const it = all.get(series.name) ?? { name: series.name, count: 0, series: [] };
    it.count += series.rows.length;
    it.series.push(series);
    all.set(series.name, it);
  }
  return [...all.values()].sort((a, b) => b.count - a.count);
})();

/** From the first row to the last. */
export const extent = (() => {
  const all = tracks.map((track) => track.all).filter((it) => it.rows.length > 0);
  const from = all.reduce((least, it) => Math.min(least, it.starts[0]), all[0]?.starts[0] ?? 0);
  const to = all.reduce((most, it) => Math.max(most, it.reach[it.reach.length - 1]), from);
  return { from, to: to > from ? to : from + STEP };
})();
