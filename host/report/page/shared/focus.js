// How sections point at the timeline and follow it, without knowing it or each other.

import { button, h } from "./dom.js";

/** @typedef {{lane: number | null, from: number, to: number, name?: string | null}} Spot */
/** @typedef {import("./findings.js").Finding} Finding */
/**
 * @typedef {object} Target
 * @property {Spot} spot
 * @property {Finding} [finding] What is there.
 * @property {number} [row] Which of the lane's rows to select.
 */

/**
 * Keeps the latest value, and tells each new one.
 * @template T
 */
class Channel {
  constructor() {
    /** @type {((value: T) => void)[]} */
    this.listeners = [];
    /** @type {T | undefined} */
    this.latest = undefined;
  }

  /** @param {T} value */
  send(value) {
    this.latest = value;
    for (const listener of this.listeners) listener(value);
  }

  /** @param {(value: T) => void} listener */
  listen(listener) {
    this.listeners.push(listener);
  }
}

/** @type {Channel<Target>} Where the reader wants to go. */
export const jumps = new Channel();
/** @type {Channel<{from: number, to: number}>} What the timeline shows. */
export const windows = new Channel();

/**
 * Text that leads to a place, if there is one.
 * @param {string} text
 * @param {Target | null} target
 */
export function link(text, target) {
  return target ? button(text, () => jumps.send(target), { class: "link" }) : h("span", {}, text);
}

/**
 * @param {string} label What it shows, for a screen reader.
 * @param {Target} target
 */
export function showButton(label, target) {
  return button("Show", () => jumps.send(target), { "aria-label": `Show ${label}` });
}
