// What `src/modules.rs` turns each `import` and `export` into.

/** @type {Map<string, () => object>} */
const bodies = new Map();
/** @type {Map<string, object>} */
const loaded = new Map();

/**
 * @param {string} name
 * @param {() => object} body
 */
// biome-ignore lint/correctness/noUnusedVariables: the joined script calls it
function define(name, body) {
  bodies.set(name, body);
}

/**
 * Runs a module if it has not run, and gives its exports.
 * @param {string} name
 * @returns {any}
 */
// biome-ignore lint/correctness/noUnusedVariables: so does main.js
function load(name) {
  const body = bodies.get(name);
  if (!body) throw new Error(`the page has no module ${name}`);
  if (!loaded.has(name)) loaded.set(name, body());
  return loaded.get(name);
}
