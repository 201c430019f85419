// The scene on one sheet, for the game master or for the players.

import { answer } from "../answer.js";
import { documentOf } from "../controls.js";
import { $ } from "../dom.js";
import { offerDownloads } from "../downloads.js";
import { settled } from "../form.js";
import { Panel } from "../panel.js";
import { game, redraw, state } from "../state.js";

const body = () => ({ ...game(), players: $("for-players").checked });
const named = (what) => (body().players ? `players ${what}` : what);
const sheet = new Panel($("handout"), "handout", { body, draw: ({ html }) => documentOf(html) });

let isWaiting = false;

/** However often it is asked for meanwhile, it prints once. */
async function printWhenReady() {
  if (isWaiting) return;
  isWaiting = true;
  await settled();
  const isReady = (await answer.refresh()) && (await sheet.refresh());
  isWaiting = false;
  if (isReady) print();
}

for (const radio of document.getElementsByName("reader")) radio.onchange = redraw;
$("print").onclick = printWhenReady;
addEventListener("keydown", (event) => {
  if (state.view !== "handout" || event.key !== "p" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  printWhenReady();
});
offerDownloads($("handout-downloads"), [["HTML", "handout", "html"], ["Markdown", "handout", "md"]], body, named);

export const handout = { queues: () => [[sheet]] };
