// Saving what the page shows, in the command line's formats.

import { button, fill, h } from "./dom.js";
import { Panel } from "./panel.js";

export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `offers` are triples of a label, what to download and its suffix. */
export function offerDownloads(parent, offers, body) {
  let chosen = {};
  const buttons = offers.map(([label, what, suffix]) =>
    button({ onclick: () => { chosen = { ...body(), what, suffix }; panel.start(false); } }, label));
  fill(parent, h("p", { class: "offers" }, h("span", { class: "hint" }, "Download"), buttons), h("div", { class: "content" }));
  const panel = new Panel(parent, "download", {
    body: () => chosen,
    draw: ({ name, content }) => save(name, Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))),
  });
}
