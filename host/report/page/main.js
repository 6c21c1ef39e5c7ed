// Fills each section, and lists those that have something to show.

import { dataOf, h } from "./shared/dom.js";
import { offerThemes } from "./shared/theme.js";

offerThemes();
for (const section of document.querySelectorAll("section")) {
  const body = h("div");
  section.append(body);
  section.hidden = false;
  try {
    load(`${section.id}.js`).show(body, dataOf(section.id));
  } catch (error) {
    // The other sections may still work.
    reportError(error);
    body.append(h("p", { class: "banner" }, `This section cannot be shown: ${error}`));
  }
  if (body.hasChildNodes()) {
    const title = section.querySelector("h2")?.textContent;
    document.querySelector("nav")?.append(h("a", { href: `#${section.id}` }, title));
  } else {
    section.remove();
  }
}
document.getElementById("plain")?.remove();
