// Lets the reader narrow a section to one node and to some names.

import { h } from "./dom.js";
import { lanes } from "./trace.js";

/**
 * A field for names. Any part of a name matches, and commas or spaces separate several.
 * @param {(matches: (name: string) => boolean) => void} onChange
 */
export function nameField(onChange) {
  const label = "Filter names";
  const field = h("input", { type: "search", placeholder: label, "aria-label": label, size: "16" });
  field.addEventListener("input", () => {
    const parts = field.value.toLowerCase().match(/[^\s,*]+/g) ?? [""];
    onChange((name) => parts.some((part) => name.toLowerCase().includes(part)));
  });
  return field;
}

/**
 * A bar of controls. It calls `onChange` once at first.
 * @param {string} hint
 * @param {(isChosen: (series: import("./series.js").Series) => boolean) => void} onChange
 */
export function chooser(hint, onChange) {
  let matches = (/** @type {string} */ _) => true;
  const tell = () => {
    const lane = nodes.selectedIndex - 1;
    onChange((it) => matches(it.name) && (lane < 0 || it.track.lane.index === lane));
  };
  const options = ["All nodes", ...lanes.map((lane) => lane.fullLabel)];
  const nodes = h(
    "select",
    { "aria-label": "Node", change: tell },
    options.map((text) => h("option", {}, text)),
  );
  const names = nameField((chosen) => {
    matches = chosen;
    tell();
  });
  tell();
  const remark = h("span", { class: "muted small" }, hint);
  return h("div", { class: "bar" }, lanes.length > 1 && nodes, names, remark);
}
