// What the timeline shows and where: its window, its rows, and the selection. Nothing here draws.

import { findings } from "../shared/findings.js";
import { byName, extent, seek, tracks } from "../shared/series.js";
import { SLOTS } from "../shared/theme.js";
import { isTimed, STEP } from "../shared/trace.js";

/** @typedef {import("../shared/series.js").Series} Series */
/** @typedef {import("../shared/series.js").Track} Track */
/** @typedef {import("../shared/findings.js").Finding} Finding */
/** @typedef {import("../shared/focus.js").Spot} Spot */
/**
 * @typedef {object} Strip One row of marks. In a closed lane, the rarest names share one.
 * @property {Series[]} series
 * @property {number} slot Its colour.
 * @property {number} top
 * @property {number} height
 */
/** @typedef {{track: Track, top: number, height: number, isOpen: boolean, strips: Strip[]}} Band */

export const HEADING = 22;
const [THIN, WIDE, MARGIN] = [4, 19, 4];

/** Those that have a place, in the order of their times. */
export const marked = findings
  .flatMap((finding) => (finding.at.spot ? [{ finding, spot: finding.at.spot }] : []))
  .map((it) => ({ ...it, time: it.finding.check === null ? it.spot.from : it.spot.to }))
  .sort((a, b) => a.time - b.time);

export class Scene {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    // An alarm can come after the last item.
    const last = marked.reduce((most, it) => Math.max(most, it.spot.to), extent.to);
    const first = Math.min(extent.from, marked[0]?.time ?? extent.from);
    const margin = (last - first) / 100;
    this.whole = { from: first - margin, to: last + margin };
    this.from = this.whole.from;
    this.to = this.whole.to;
    /** Where the labels end, and the canvas. */
    this.left = 120;
    this.width = 1000;
    const rows = tracks.reduce((sum, track) => sum + track.series.length, 0);
    /** @type {Set<Track>} Those with a row for each name. */
    this.open = new Set(tracks.length <= 3 && rows <= 18 ? tracks : []);
    this.track = tracks.find((track) => track.lane.count > 0) ?? tracks[0];
    /** The selected one of its rows, or -1. */
    this.row = -1;
    /** @type {import("../shared/focus.js").Target | undefined} Where the last jump went. */
    this.target = undefined;
    /** @type {Track | undefined} It was opened for a jump, and the next closes it. */
    this.visited = undefined;
    /** @type {[number, number] | undefined} What the reader is marking to zoom to. */
    this.marking = undefined;
    /** @type {Map<string, number>} The colour of each name that is shown. */
    this.slots = new Map();
    /** @type {Band[]} */
    this.bands = [];
    this.height = 0;
    this.filter(() => true);
  }

  /** @param {(name: string) => boolean} matches */
  filter(matches) {
    // A name that a finding speaks of gets a colour of its own, however rare it is.
    const cited = new Set(findings.slice(0, 3).flatMap((it) => it.lines.map((line) => line.name)));
    const names = byName.map((it) => it.name).filter(matches);
    const first = names.filter((name) => cited.has(name)).slice(0, 3);
    const ordered = [...new Set([...first, ...names])];
    this.slots = new Map(ordered.map((name, place) => [name, Math.min(place, SLOTS - 1)]));
    this.arrange();
  }

  arrange() {
    const slots = Math.min(this.slots.size, SLOTS);
    const room = tracks.length > 12 ? 16 : 32;
    const thin = Math.min(Math.max(THIN, Math.floor(room / slots)), 16);
    let top = 0;
    this.bands = tracks.map((track) => {
      const isOpen = this.open.has(track);
      const shown = track.series.filter((it) => this.slots.has(it.name));
      const slotOf = (/** @type {Series} */ it) => this.slots.get(it.name) ?? 0;
      const groups = isOpen
        ? shown.map((it) => ({ series: [it], slot: slotOf(it) }))
        : Array.from({ length: slots }, (_, slot) => {
            return { series: shown.filter((it) => slotOf(it) === slot), slot };
          });
      const [first, step] = isOpen ? [HEADING, WIDE] : [MARGIN + 1, thin];
      const strips = groups.map((it, place) => ({
        ...it,
        top: top + first + place * step,
        height: step,
      }));
      const height = Math.max(first + strips.length * step + MARGIN, HEADING + 2);
      top += height;
      return { track, top: top - height, height, isOpen, strips };
    });
    this.height = top;
    this.onChange();
  }

  /** @param {Track} track */
  toggle(track) {
    if (!this.open.delete(track)) this.open.add(track);
    this.arrange();
  }

  /** Pixels a nanosecond. */
  get scale() {
    return (this.width - this.left) / (this.to - this.from);
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.from) * this.scale;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x - this.left) / this.scale;
  }

  /**
   * Shows so long a stretch, as far as the run has one, with `time` at a share of the width.
   * @param {number} time
   * @param {number} share
   * @param {number} length
   */
  place(time, share, length) {
    const { from, to } = this.whole;
    // Far into a long run, a double cannot tell nanoseconds apart.
    const least = Math.max(isTimed ? 1000 : 4 * STEP, to * 1e-12);
    const shown = Math.min(Math.max(length, least), to - from);
    this.from = Math.min(Math.max(time - share * shown, from), to - shown);
    this.to = this.from + shown;
    this.onChange();
  }

  /**
   * @param {number} factor Above 1, it zooms in.
   * @param {number} [around] By default the selection, or else the middle.
   */
  zoom(factor, around) {
    const [selected, length] = [this.track.lane.time[this.row], this.to - this.from];
    const isInSight = selected >= this.from && selected <= this.to;
    const time = around ?? (isInSight ? selected : this.from + length / 2);
    this.place(time, (time - this.from) / length, length / factor);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.place(this.from + pixels / this.scale, 0, this.to - this.from);
  }

  fit() {
    Object.assign(this, this.whole).onChange();
  }

  /**
   * The next row that is shown, from this place of a track's on, or -1.
   * @param {Track} track
   * @param {number} place
   * @param {number} step
   */
  shownFrom({ all, lane }, place, step) {
    for (let at = place; at >= 0 && at < all.rows.length; at += step) {
      const { name, role } = lane.kindOf(all.rows[at]);
      if (role === "gap" || role === "boot" || this.slots.has(name)) return at;
    }
    return -1;
  }

  /** The selected row's place among its track's, or else that of the window's start. */
  get selectedPlace() {
    const { all, lane } = this.track;
    if (this.row < 0) return Math.min(seek(all.starts, this.from), all.rows.length - 1);
    return all.rows.indexOf(this.row, seek(all.starts, lane.time[this.row]));
  }

  /**
   * @param {Track} track
   * @param {number} row
   */
  select(track, row) {
    Object.assign(this, { track, row, target: undefined });
    const time = track.lane.time[row];
    const isSeen = (this.to >= time && this.from <= track.end[row]) || row < 0;
    if (isSeen) this.onChange();
    else this.place(time, 0.5, this.to - this.from);
  }

  /** @param {number} step */
  selectNext(step) {
    const place = this.shownFrom(this.track, this.selectedPlace + (this.row < 0 ? 0 : step), step);
    if (place >= 0) this.select(this.track, this.track.all.rows[place]);
  }

  /**
   * The row of some series that is nearest to a time, and how far that is.
   * @param {Series[]} all
   * @param {number} time
   */
  nearest(all, time) {
    let best = { row: -1, distance: Number.POSITIVE_INFINITY };
    for (const { rows, starts, reach, track } of all) {
      const after = seek(starts, time);
      for (const place of [after - 1, after, seek(reach, time)]) {
        const distance = Math.max(starts[place] - time, time - track.end[rows[place]], 0);
        if (distance < best.distance) best = { row: rows[place], distance };
      }
    }
    return best;
  }

  /** @param {import("../shared/focus.js").Target} target */
  jump(target) {
    const { spot, finding } = target;
    // A finding about the whole network is shown on the node of its latest event.
    const lane = spot.lane ?? finding?.related.findLast((it) => it.spot)?.spot?.lane ?? null;
    if (lane !== null) {
      this.track = tracks[lane];
      if (this.visited) this.open.delete(this.visited);
      this.visited = this.open.has(this.track) ? undefined : this.track;
      this.open.add(this.track);
    }
    const { starts, rows } = this.track.all;
    let place = Math.min(seek(starts, spot.from), rows.length - 1);
    for (let tied = place; starts[tied] === spot.from; tied++) {
      if (this.track.lane.kindOf(rows[tied]).name !== spot.name) continue;
      place = tied;
      break;
    }
    // A timer goes off where no row is, and then what came before it matters.
    const isAfter = starts[place] > spot.to && place > 0;
    this.row = target.row ?? rows[isAfter ? place - 1 : place] ?? -1;
    const isWhole = !finding && spot.from <= extent.from && spot.to >= extent.to;
    this.target = isWhole ? undefined : target;
    // Some neighbours on each side show what is usual there.
    const around = starts[Math.min(place + 15, rows.length - 1)] - starts[Math.max(place - 15, 0)];
    const length = spot.to - spot.from;
    const shown = length > 0 ? Math.max(3 * length, Math.min(around || 0, 12 * length)) : around;
    this.arrange();
    this.place(spot.from + length / 2, 0.5, shown || Number.POSITIVE_INFINITY);
  }

  /** @param {number} step */
  jumpToNext(step) {
    if (marked.length === 0) return;
    const current = marked.findIndex((it) => it.finding === this.target?.finding);
    const time = this.row < 0 ? this.from : this.track.lane.time[this.row];
    const later = marked.filter((it) => it.time < time).length;
    const next = current >= 0 ? current + step : later + Math.min(step, 0);
    this.jump(marked[(next + marked.length) % marked.length]);
  }
}
