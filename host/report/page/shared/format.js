// Numbers and times as text, and the marks of an axis. Times are in nanoseconds.

/** @type {[number, string][]} */
const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A length of time, with four digits, or with enough to tell it from one that is `step` longer.
 * @param {number} nanos
 * @param {number} step
 */
export function duration(nanos, step = Number.POSITIVE_INFINITY) {
  if (nanos === 0) return "0";
  const [size, unit] = UNITS.find(([size]) => Math.abs(nanos) >= size) ?? UNITS[3];
  const usual = 3 - Math.floor(Math.log10(Math.abs(nanos) / size));
  const decimals = Math.max(0, usual, Math.ceil(-Math.log10(step / size)));
  return `${(nanos / size).toFixed(Math.min(decimals, Math.log10(size)))} ${unit}`;
}

/**
 * A time since the run's start. As in the program's listings, it is cut off and not rounded.
 * @param {number} nanos
 */
export function seconds(nanos) {
  return (Math.floor(nanos / 1e3) / 1e6).toFixed(6);
}

/**
 * Round numbers between two, about so many.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 * @param {number} least The smallest step.
 */
export function marks(from, to, count, least = 0) {
  const rough = Math.max((to - from) / Math.max(count, 1), least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(from / step);
  const length = Math.min(Math.floor(to / step) - first + 1, 100) || 0;
  return { step, values: Array.from({ length }, (_, index) => (first + index) * step) };
}
