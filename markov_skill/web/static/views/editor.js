// The challenge file itself, with what its own rules change and whether its claims hold.

import { answer } from "../answer.js";
import { shipped } from "../catalogue.js";
import { variant } from "../charts.js";
import { documentOf, fileButton, hint, link, menu, mistake } from "../controls.js";
import { $, fill, h } from "../dom.js";
import { openFiles } from "../dropped.js";
import { edit } from "../form.js";
import { goToLine, numberLines } from "../lines.js";
import { Panel } from "../panel.js";
import { openNew } from "../scenes.js";
import { change, game, leaveScene, redraw, state } from "../state.js";
import { EXAMPLES } from "./examples.js";

const compare = new Panel($("compare"), "before_and_after", { body: game, draw: drawComparison });
const claims = new Panel($("claims"), "claims", { body: game, draw: drawClaims, settled: redraw });
const crib = new Panel($("crib"), "words", { body: () => ({}), draw: ({ html }) => documentOf(html) });

function drawComparison({ before, after, points }) {
  if (!before) return [variant("Now", after), hint("A rule added to a shipped game shows here what it changes.")];
  const verdict = points === "0" ? "The file's own rules change nothing." : `${points} points from the file's own rules.`;
  return [h("div", { class: "sides" }, variant("Before", before), variant("After", after)), h("p", {}, verdict)];
}

function drawClaims({ claims }) {
  if (!claims.length) return hint("The file makes no claims. Add one from the examples, and it is checked exactly.");
  const verdicts = { true: ["holds", "✓ Holds"], false: ["fails", "✗ Fails"], null: ["open", "? Open"] };
  const claim = ({ text, holds, found }) =>
    h("li", { class: verdicts[holds][0] }, h("b", {}, verdicts[holds][1]), h("span", {}, text, h("small", {}, found)));
  return h("ul", { class: "claims" }, claims.map(claim));
}

async function addExample(name) {
  const before = state.file.split("\n");
  if (await edit([{ include: EXAMPLES[name] }])) goToLine(1 + Math.max(0, state.file.split("\n").findIndex((line, place) => line !== before[place])));
}

/** The manual's examples build on one another. One that is pasted in comes with all that it builds on. */
async function completeExample() {
  const { file } = state;
  const examples = await fetch("manual/examples.json").then((response) => response.json()).catch(() => ({}));
  const text = file.trim();
  if (file === state.file && Object.hasOwn(examples, text) && examples[text].trim() !== text) change({ file: examples[text] }, "file");
}

/** Text that has changed from outside, as by Undo, gets the caret where it changed. */
function showText(area, text) {
  if (area.value === text.replaceAll("\r\n", "\n")) return;
  const place = area.value.split("").findIndex((letter, at) => letter !== text[at]);
  area.value = text;
  if (area === document.activeElement && place >= 0) area.setSelectionRange(place, place);
}

function show() {
  const { error, line } = [answer.reply, claims.reply].find((reply) => reply.line) ?? {};
  showText($("file"), state.file);
  $("file").ariaInvalid = Boolean(error);
  numberLines(line);
  fill($("file-note"), mistake(error, link(`Go to line ${line}`, () => goToLine(line))));
  fill(
    $("file-tools"),
    menu("Add an example", Object.keys(EXAMPLES).map((name) => [name, name]), addExample),
    menu("New from a starter", shipped.starters.map(({ title, file }) => [file, title]), (file) => openNew({ file }, "editor")),
    fileButton("Open", { id: "file-files", accept: ".toml,.txt" }, openFiles),
  );
}

// Text that replaces the whole file is another scene.
$("file").addEventListener("beforeinput", ({ target: { value, selectionStart, selectionEnd } }) => {
  if (value.trim() && value.slice(selectionStart, selectionEnd).trim() === value.trim()) leaveScene();
});
$("file").oninput = ({ target, inputType }) => {
  const isPasted = inputType === "insertFromPaste" || Math.abs(target.value.length - state.file.length) > 1;
  change({ file: target.value }, "file");
  if (isPasted) completeExample();
};
$("words").ontoggle = () => crib.refresh();

export const editor = { hasSettings: true, queues: () => [[compare, claims]], show };
