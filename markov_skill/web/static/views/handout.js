// The scene on one sheet, for the game master or for the players.

import { answer } from "../answer.js";
import { documentOf } from "../controls.js";
import { $ } from "../dom.js";
import { offerDownloads } from "../downloads.js";
import { settled } from "../form.js";
import { Panel } from "../panel.js";
import { game, redraw } from "../state.js";

const body = () => ({ ...game(), players: $("for-players").checked });
const named = (what) => (body().players ? `players ${what}` : what);
const sheet = new Panel($("handout"), "handout", { body, draw: ({ html }) => documentOf(html) });

for (const radio of document.getElementsByName("reader")) radio.onchange = redraw;
$("print").onclick = async () => {
  await settled();
  if ((await answer.refresh()) && (await sheet.refresh())) print();
};
offerDownloads($("handout-downloads"), [["HTML", "handout", "html"], ["Markdown", "handout", "md"]], body, named);

export const handout = { queues: () => [[sheet]] };
