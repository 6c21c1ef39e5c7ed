// Counts periods or durations into bins.

/** @typedef {import("../shared/series.js").Series} Series */
/** @typedef {{series: Series, row: number, value: number}} Sample */
/** @typedef {{from: number, to: number, count: number, example?: Sample}} Bin */

const BINS = 48;
/** Beyond this ratio of the longest to the shortest, the bins widen from left to right. */
const LINEAR_RATIO = 100;

/**
 * @param {Series[]} all
 * @param {"period" | "duration"} measure
 * @param {(series: Series, row: number, value: number) => void} visit
 */
function each(all, measure, visit) {
  for (const series of all) {
    const values = series.track[measure];
    for (let place = 0; place < series.rows.length; place++) {
      const row = series.rows[place];
      if (values[row] >= 0) visit(series, row, values[row]);
    }
  }
}

/**
 * Nothing, if there is no such time.
 * @param {Series[]} all
 * @param {"period" | "duration"} measure
 */
export function histogram(all, measure) {
  const [least, most] = [1, -1].map((sign) => ({ series: all[0], row: 0, value: sign / 0 }));
  let [count, mean, squares] = [0, 0, 0];
  each(all, measure, (series, row, value) => {
    if (value < least.value) Object.assign(least, { series, row, value });
    if (value > most.value) Object.assign(most, { series, row, value });
    // Welford's way, since a sum of squares would lose a small jitter on a long period.
    const step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  });
  if (count === 0) return undefined;

  const isLogarithmic = least.value > 0 && most.value > LINEAR_RATIO * least.value;
  const scale = isLogarithmic ? Math.log : (/** @type {number} */ value) => value;
  const [low, range] = [scale(least.value), scale(most.value) - scale(least.value)];
  // Times that differ by a nanosecond differ only by rounding.
  const length = most.value - least.value > 1 ? BINS : 1;
  const edge = (/** @type {number} */ place) => {
    const scaled = low + (range * place) / length;
    return isLogarithmic ? Math.exp(scaled) : scaled;
  };
  /** @type {Bin[]} */
  const bins = Array.from({ length }, (_, at) => ({ from: edge(at), to: edge(at + 1), count: 0 }));
  each(all, measure, (series, row, value) => {
    const bin =
      bins[Math.min(Math.floor(((scale(value) - low) / range) * length) || 0, length - 1)];
    bin.count++;
    bin.example ??= { series, row, value };
  });
  const jitter = count > 1 ? Math.sqrt(squares / (count - 1)) : 0;
  return { count, mean, jitter, least, most, bins, isLogarithmic };
}
