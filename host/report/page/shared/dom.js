// The only place that makes elements. A string is always text here, and never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Shows what would be invisible, or would turn the text around it backwards.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => {
    const hex = c.charCodeAt(0).toString(16);
    return hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, "0")}`;
  });
}

/**
 * Puts these in place of an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

/**
 * Makes an element. An attribute that is a function listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | ((event: Event) => void)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/**
 * @param {string} text
 * @param {() => void} click
 * @param {Record<string, string>} attributes
 */
export function button(text, click, attributes = {}) {
  return h("button", { type: "button", click, ...attributes }, text);
}

/**
 * A small square in one of the series' colours.
 * @param {number} slot
 */
export function swatch(slot) {
  return h("span", { class: "swatch", style: `background: var(--series-${slot})` });
}

/**
 * Fills a list with so many entries at a time, and gives it with a button for more.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} entries
 * @param {number} first
 * @param {(entry: T) => HTMLElement} make
 */
export function paged(list, entries, first, make) {
  const extend = (/** @type {number} */ count) => {
    const shown = list.childElementCount;
    list.append(...entries.slice(shown, shown + count).map(make));
    const left = entries.length - list.childElementCount;
    more.textContent = `Show more (${left} left)`;
    more.hidden = left === 0;
  };
  const onClick = () => {
    const shown = list.childElementCount;
    extend(3 * first);
    // The button may be gone, and the reader goes on from here.
    const next = list.children[shown]?.querySelector("summary, button");
    if (next instanceof HTMLElement) next.focus();
  };
  const more = button("", onClick, { class: "more" });
  extend(first);
  return h("div", {}, list, more);
}

/**
 * Sizes a canvas for the screen's pixels, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penOf(canvas, width, height) {
  const [across, down] = [width, height].map((it) => Math.round(it * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.imageSmoothingEnabled = false;
  pen.textBaseline = "middle";
  pen.textAlign = "left";
  return pen;
}

/**
 * What the program has written for a section or a shared module. It can be taken once.
 * @param {string} name
 * @returns {any}
 */
export function dataOf(name) {
  const script = document.getElementById(`data-${name}`);
  script?.remove();
  return JSON.parse(script?.textContent ?? "null");
}
