// The challenge file itself, with what its own rules change and whether its claims hold.

import { answer } from "../answer.js";
import { shipped } from "../catalogue.js";
import { variant } from "../charts.js";
import { documentOf, fileButton, hint, link, menu, mistake } from "../controls.js";
import { $, fill, h } from "../dom.js";
import { goToLine, numberLines } from "../lines.js";
import { Panel } from "../panel.js";
import { openFile, openNew } from "../scenes.js";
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

function addExample(name) {
  const start = `${state.file.trimEnd()}\n\n`;
  change({ file: `${start}${EXAMPLES[name]}\n` });
  goToLine(start.split("\n").length);
}

function show() {
  const { error, line } = [answer.reply, claims.reply].find((reply) => reply.line) ?? {};
  if ($("file").value !== state.file) $("file").value = state.file;
  $("file").ariaInvalid = Boolean(error);
  numberLines(line);
  fill($("file-note"), mistake(error, link(`Go to line ${line}`, () => goToLine(line))));
  fill(
    $("file-tools"),
    menu("Add an example", Object.keys(EXAMPLES).map((name) => [name, name]), addExample),
    menu("New from a starter", shipped.starters.map(({ title, file }) => [file, title]), (file) => openNew({ file }, "editor")),
    fileButton("Open", { id: "file-files", accept: ".toml,.txt" }, ([file]) => openFile(file)),
  );
}

// Text that replaces the whole file is another scene.
$("file").addEventListener("beforeinput", ({ target: { value, selectionStart, selectionEnd } }) => {
  if (value.trim() && value.slice(selectionStart, selectionEnd).trim() === value.trim()) leaveScene();
});
$("file").oninput = (event) => change({ file: event.target.value }, "file");
$("words").ontoggle = () => crib.refresh();

export const editor = { hasSettings: true, queues: () => [[compare, claims]], show };
