// Saving what the page shows, in the command line's formats.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { pngOf, save } from "./files.js";
import { refreshForm, settled } from "./form.js";
import { Panel } from "./panel.js";
import { sceneTitle } from "./state.js";

/** `offers` are triples of a label, the question to download and the file's suffix. `named` may rename the question. */
export function offerDownloads(parent, offers, body, named = (what) => what) {
  const download = async (what, suffix) => {
    await settled();
    await refreshForm();
    panel.body = () => ({ ...body(), what, suffix: suffix === "png" ? "svg" : suffix });
    const answer = await panel.start(false);
    if (answer) save(`${sceneTitle()} ${named(what)}`, suffix, suffix === "png" ? await pngOf(answer.content) : answer.content);
  };
  const buttons = offers.map(([label, what, suffix]) => button({ onclick: () => download(what, suffix) }, label));
  parent.append(h("p", { class: "offers" }, h("span", { class: "hint" }, "Download"), buttons));
  const panel = new Panel(parent, "download", { draw: () => [] });
  downloads.push(panel);
}

const downloads = [];

/** A download's refusal goes when the page changes. */
export function clearDownloads() {
  for (const panel of downloads) if (panel.reply.error) panel.drop();
}
