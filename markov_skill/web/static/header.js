// What can be done from every view: Undo, Save, Copy link, and the colours. Each waits for changes that are on their way.

import { $ } from "./dom.js";
import { save } from "./files.js";
import { isEditing, refreshForm, settled } from "./form.js";
import { keep, kept } from "./shelf.js";
import { change, note, packAddress, sceneTitle, state, steps, undo } from "./state.js";

/** In characters. */
const CHAT_MESSAGE = 2000;

const undoChange = (redo) => settled().then(() => undo({ redo }));

export function showHeader() {
  $("undo").disabled = !steps.past.length;
  $("redo").hidden = !steps.future.length;
}

export function undoKeys(event, step = undoChange) {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  // A field that is no part of the file keeps the browser's own undo while it holds anything.
  const isApart = event.target.value && event.target.closest("form, #target, #wishes, #board input");
  if (!["z", "y"].includes(key) || isApart) return;
  event.preventDefault();
  step(key === "y" || event.shiftKey);
}

$("home").onclick = () => change({ view: "games" });
$("undo").onclick = () => undoChange(false);
$("redo").onclick = () => undoChange(true);
addEventListener("beforeunload", (event) => isEditing() && event.preventDefault());

$("save").onclick = async () => {
  await settled();
  await refreshForm();
  save(sceneTitle(), "toml", state.file);
};

$("copy").onclick = async () => {
  const address = settled().then(packAddress);
  // Safari lets a page copy only during the click, but takes a text that is still to come.
  const text = address.then((href) => new Blob([href], { type: "text/plain" }));
  const copying = globalThis.ClipboardItem && navigator.clipboard?.write([new ClipboardItem({ "text/plain": text })]);
  const isCopied = await copying?.then(() => true, () => false);
  const isLong = (await address).length > CHAT_MESSAGE;
  note(
    isCopied ? "The link is copied." : "Copy the link from the address bar.",
    ...(isLong ? ["It is too long for some chat messages. If it is cut off, send the file that Save writes."] : []),
  );
};

const root = document.documentElement;
root.dataset.scheme = kept("page", "theme")?.scheme ?? "";
$("theme").onclick = () => {
  const dark = root.dataset.scheme ? root.dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  keep("page", "theme", { scheme: (root.dataset.scheme = dark ? "light" : "dark") });
};
