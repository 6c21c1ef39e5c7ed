// Unpacks the items of each node into columns. `src/rows.rs` has the format.

import { dataOf } from "./dom.js";
import { marks, seconds } from "./format.js";

/**
 * @typedef {object} Kind What the rows of one trace point have in common.
 * @property {"event" | "enter" | "exit" | "text" | "packet" | "gap" | "boot"} role
 * @property {string} name
 * @property {string[]} arguments
 * @property {[string, number] | null} location
 * @property {string | null} level
 * @property {boolean} probe
 */
/**
 * @typedef {object} Packed
 * @property {string | null} run Its run's name, if there are several.
 * @property {string} node
 * @property {boolean} timed
 * @property {number} heard Up to when its rows are known to be complete.
 * @property {number} count
 * @property {string} rows
 */

export const UNTIMED = 1;
export const LATE = 2;
export const RECOVERED = 4;
export const STRING = 1;
export const BOOL = 3;
const FLOAT = 2;
/** How far apart items with no time stand. */
export const STEP = 1e6;

/** @type {{kinds: Kind[], strings: string[], lanes: Packed[]}} */
const data = dataOf("trace");
export const kinds = data.kinds;
export const strings = data.strings;

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
    this.at = 0;
  }

  /**
   * The rest of a varint after its first byte, less that byte's lowest `bits`. It multiplies, since
   * a shift keeps only 32 bits.
   * @param {number} bits
   */
  rest(bits) {
    let byte = this.bytes[this.at++];
    let number = (byte & 0x7f) >> bits;
    for (let scale = 0x80 >> bits; byte & 0x80; scale *= 0x80) {
      byte = this.bytes[this.at++];
      number += (byte & 0x7f) * scale;
    }
    return number;
  }

  /** @param {number} bits How many come before the sign. */
  signed(bits) {
    const isNegative = (this.bytes[this.at] >> bits) & 1;
    const size = this.rest(bits + 1);
    return isNegative ? -size - 1 : size;
  }

  /** @param {number} tag */
  value(tag) {
    if (tag !== FLOAT) return tag === 0 ? this.signed(2) : this.rest(2);
    this.at += 9;
    return this.view.getFloat64(this.at - 8, true);
  }
}

/** One node in one run. Its rows are in the order in which the node gave them. */
export class Lane {
  /**
   * @param {Packed} packed
   * @param {number} index
   */
  constructor({ run, node, timed, heard, count, rows }, index) {
    this.index = index;
    this.run = run;
    this.label = `node ${node}`;
    this.fullLabel = run === null ? this.label : `${this.label} of ${run}`;
    this.timed = timed;
    this.heard = heard;
    this.count = count;
    this.kind = new Uint32Array(count);
    this.flags = new Uint8Array(count);
    /** Where each stands on the timeline. */
    this.time = new Float64Array(count);
    /** The same by the mote's own cycles, if those are known. */
    this.ownTime = new Float64Array(count);
    /** In microseconds. */
    this.error = new Float32Array(count);
    /** Where each row's arguments begin in `values` and `tags`. */
    this.first = new Uint32Array(count);
    const reader = new Reader(bytesOf(rows));
    // A row takes four bytes, and each value one more, at the least.
    const values = new Float64Array(reader.bytes.length - 4 * count);
    const tags = new Uint8Array(values.length);
    let [time, skew, error, used] = [0, 0, 0, 0];
    for (let row = 0; row < count; row++) {
      this.flags[row] = reader.bytes[reader.at] & 7;
      this.kind[row] = reader.rest(3);
      time += reader.signed(0);
      skew += reader.signed(0);
      error += reader.signed(0);
      if (!timed) this.time[row] = time * STEP;
      else if (this.flags[row] & UNTIMED) this.time[row] = Number.NaN;
      else this.time[row] = time;
      this.ownTime[row] = this.flags[row] & UNTIMED ? Number.NaN : time + skew;
      this.error[row] = error;
      this.first[row] = used;
      for (let left = kinds[this.kind[row]].arguments.length; left > 0; left--) {
        tags[used] = reader.bytes[reader.at] & 3;
        values[used] = reader.value(tags[used]);
        used++;
      }
    }
    this.values = values.slice(0, used);
    this.tags = tags.slice(0, used);
    // Among timed rows, one that has no time stands with its neighbour.
    let known = this.time.find((time) => !Number.isNaN(time)) ?? 0;
    for (let row = 0; row < count; row++) {
      if (Number.isNaN(this.time[row])) this.time[row] = known;
      known = this.time[row];
    }
  }

  /** @param {number} row */
  kindOf(row) {
    return kinds[this.kind[row]];
  }

  /**
   * @param {number} row
   * @param {number} argument
   */
  valueText(row, argument) {
    const at = this.first[row] + argument;
    if (this.tags[at] === STRING) return strings[this.values[at]];
    return String(this.tags[at] === BOOL ? this.values[at] === 1 : this.values[at]);
  }

  /**
   * A row's arguments, or its text.
   * @param {number} row
   */
  details(row) {
    const kind = this.kindOf(row);
    if (!isEvent(kind)) return this.valueText(row, 0);
    return kind.arguments.map((name, place) => `${name}=${this.valueText(row, place)}`).join(" ");
  }

  /** @param {number} row */
  when(row) {
    if (!this.timed) return `#${this.time[row] / STEP}`;
    return this.flags[row] & UNTIMED ? "no time" : seconds(this.time[row]);
  }
}

/** @param {Kind} kind */
export function isEvent({ role }) {
  return role === "event" || role === "enter" || role === "exit";
}

export const lanes = data.lanes.splice(0).map((packed, index) => new Lane(packed, index));
/** If not, the timeline counts items. */
export const isTimed = lanes.some((lane) => lane.timed);

/**
 * The marks of an axis of the timeline's, each with its text.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 */
export function timeMarks(from, to, count) {
  const { step, values } = marks(Math.max(from, 0), to, count, isTimed ? 1 : STEP);
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(step) + 0.01));
  return values.map((at) => {
    return { at, text: isTimed ? `${(at / 1e9).toFixed(decimals)} s` : `#${at / STEP}` };
  });
}
