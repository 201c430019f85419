// The party, as a grid with a character in each column. It can be typed in, pasted into, and joined by dropped files.

import { button, entry, fileButton, fold, hint, icon, link, menu, mistake, once, remover, textField, warning } from "../controls.js";
import { $, fill, h, words } from "../dom.js";
import { offerDownloads } from "../downloads.js";
import { openFiles } from "../dropped.js";
import { skillChips } from "../fields.js";
import { edit, form, refreshForm, titleOf } from "../form.js";
import { allKept, discard, keep, kept } from "../shelf.js";
import { game, note, redraw, state } from "../state.js";

/** What has just been refused, until the file changes. */
let refusal = {};

function refused(error) {
  refusal = { error, file: state.file };
  redraw();
}

/** Resolves to whether the change was made. */
async function editParty(what, options = {}) {
  const isMade = await edit([what], options);
  if (isMade) (refusal = {}), redraw();
  return isMade;
}

/** `alter` changes the rows in place, so that a second change need not wait for the form that follows the first. */
function regrid(alter, options = { reshapes: true }) {
  const { rows } = form.party;
  const before = rows[0].map(({ text }) => text);
  alter(rows);
  // What names a character elsewhere in the file follows his new name.
  const renamed = rows[0].flatMap(({ text }, column) => (before.includes(text) || column >= before.length ? [] : [{ called: before[column], value: text }]));
  const grid = rows.map((row) => row.map(({ saved }) => saved));
  return edit([{ grid }, ...renamed], options);
}

/** A character, by the cell that holds his name, or a row, by its heading's. One that is gone already is left at that. */
function removeCell(cell) {
  const { rows } = form.party;
  const [column, row] = [rows[0].indexOf(cell), rows.findIndex(([heading]) => heading === cell)];
  const options = { reshapes: true, done: `Removed ${words(cell.text)}.` };
  if (column > 0) return regrid(() => rows.forEach((each) => each.splice(column, 1)), options);
  if (row > 0) return regrid(() => rows.splice(row, 1), options);
}

const cellOf = (text) => ({ saved: text, text });
const isNumber = ({ saved }) => /^[-+]?\d+$/.test(saved);
const plain = (name) => name.trim().toLowerCase().replaceAll("'", "").replaceAll(" ", "_");
const isTrait = (heading) => Object.hasOwn(form.party.traits, plain(heading));
const headingOf = ({ text }) => (isTrait(text) ? form.party.traits[plain(text)] : words(titleOf(text)));
/** What a new character has under a heading. */
const blankFor = (row) => cellOf(!isTrait(row[0].saved) && row[0].saved !== "level" && row.slice(1).some(isNumber) ? "0" : "");

function addCharacter(rows) {
  const names = rows[0].map(({ saved }) => saved);
  let number = names.length;
  while (names.includes(`Character ${number}`)) number++;
  rows.forEach((row, place) => row.push(place ? blankFor(row) : cellOf(`Character ${number}`)));
}

/** A skill starts at each character's one modifier, if he has one, which then holds for his other skills. */
function addRow(rows, heading) {
  const flat = rows.find(([{ saved }]) => ["modifier", "other_skills"].includes(saved));
  const first = (column) => cellOf(isTrait(heading) ? "" : flat?.[column].saved ?? "0");
  if (flat && !isTrait(heading)) flat[0] = cellOf("other_skills");
  rows.push(rows[0].map((_, column) => (column ? first(column) : cellOf(heading))));
}

/** Goes to the row, which may be out of sight. One that is there already is not added again. */
async function addAndShow(heading) {
  const place = () => form.party.rows.findIndex(([{ saved }]) => plain(saved) === plain(heading));
  if (place() < 0) await regrid((now) => addRow(now, heading));
  await refreshForm();
  $("party").querySelectorAll("tr")[place()]?.querySelector("input").focus();
}

function addSkill(name) {
  const { checks } = form.party;
  return addAndShow(form.obstacles?.rows.length && Object.hasOwn(checks, plain(name)) ? checks[plain(name)] : name);
}

/** Cells from a spreadsheet: with their headings they join the party, and without they fill the grid from this cell on. */
function paste(event, top, left) {
  const text = event.clipboardData.getData("text").replace(/\s+$/, "");
  if (!/[\t\n]/.test(text)) return;
  event.preventDefault();
  event.target.blur();
  const block = text.split(/\r?\n/).map((line) => line.split("\t"));
  const { rows } = form.party;
  const isValue = (cell) => /^\s*([-+−]?\d+|yes|no)?\s*$/i.test(cell);
  const isColumn = block.every((line) => line.length === 1) && isValue(block[1][0]);
  if (!isColumn && !block.slice(top ? 0 : 1).flat().every(isValue)) return editParty({ typed: text }, { reshapes: true });
  // A name lands among the names, and a number among the numbers.
  const first = isValue(block[0][0]) ? Math.max(1, top) : 0;
  if (first + block.length > rows.length || block.some((line) => left + line.length > rows[0].length)) {
    return note({ text: "Those cells do not fit from there. Add rows or characters first, or copy the headings too.", wrong: true });
  }
  regrid(() => block.forEach((line, down) => line.forEach((cell, across) => (rows[first + down][left + across] = cellOf(cell.trim())))));
}

function onkeydown(event) {
  const by = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
  const cell = event.target.closest("td, th");
  if (!by || !event.target.matches("input")) return;
  event.preventDefault();
  const next = cell.closest("table").rows[cell.parentElement.rowIndex + by]?.cells[cell.cellIndex]?.querySelector("input");
  next?.focus();
  next?.select();
}

/** If two had one name, even on the way to a longer one, what the file gives to each would get mixed up. */
const isTaken = (name, column) => form.party.rows[0].some(({ text }, other) => other > 0 && other !== column && plain(text) === plain(name));

function grid(rows) {
  const field = (row, column, label) => {
    const { text, hint: placeholder, why } = rows[row][column];
    const type = (typed) => {
      if (row === 0 && isTaken(typed, column)) note({ text: `Another is called ${typed.trim()} already. Give each his own name.`, wrong: true });
      else if (!/^\s*[-+]\s*$/.test(typed)) regrid((now) => (now[row][column] = cellOf(typed)), { field: `party ${row} ${column}` });
    };
    const onpaste = (event) => paste(event, row, column);
    return textField({ value: text, placeholder, title: why, class: why && "unknown", "aria-label": label, onpaste }, type);
  };
  const swap = (column) => regrid((now) => now.forEach((row) => row.splice(column - 1, 2, row[column], row[column - 1])));
  const header = (cell, column) => column === 0 ? h("td") : h(
    "th", { scope: "col" },
    field(0, column, `Name of character ${column}`),
    h(
      "span", { class: "tools" },
      icon("‹", `${cell.text} acts earlier`, once(() => swap(column)), column === 1),
      remover(`Remove ${cell.text}`, () => removeCell(cell), rows[0].length < 3),
    ),
  );
  const line = ([heading, ...cells], place) => h(
    "tr", {},
    h("th", { scope: "row" }, h("span", {}, headingOf(heading), remover(`Remove ${headingOf(heading)}`, () => removeCell(heading), rows.length < 3))),
    cells.map((_, column) => h("td", {}, field(place + 1, column + 1, `${rows[0][column + 1].text}, ${headingOf(heading)}`))),
  );
  return h("div", { class: "scroll sheet" }, h("table", { class: "party", onkeydown }, h("tr", {}, rows[0].map(header)), rows.slice(1).map(line)));
}

function unknowns(rows) {
  const whys = rows.flatMap((row) => row.flatMap(({ why }, column) => (why ? [`${rows[0][column].text}'s ${words(row[0].text)} (${why})`] : [])));
  const more = whys.length > 3 ? `, and ${whys.length - 3} more` : "";
  return whys.length > 0 && warning(`The files did not settle ${whys.slice(0, 3).join(", ")}${more}. Type the number in each cell marked ? that the scene needs.`);
}

function keptParties() {
  const parties = allKept("party");
  const named = parties.map(({ id }) => [id, id]);
  const keepParty = () => {
    const rows = form.party.rows.map((row) => row.map(({ saved }) => saved));
    keep("party", rows[0].slice(1).join(", "), { rows });
    note("The party is kept in this browser. In any scene, choose it under “Use a kept party”.");
  };
  const forget = (name) => {
    const party = kept("party", name);
    discard("party", name);
    note({ text: `Forgot ${name}.`, offer: ["Undo", () => (keep("party", name, party), note())] });
  };
  return h(
    "p", { class: "row" },
    button({ onclick: keepParty, disabled: !form.party.rows.length }, "Keep for other scenes"),
    parties.length > 0 && [
      menu("Use a kept party", named, (name) => editParty({ grid: kept("party", name).rows }, { reshapes: true, done: "The kept party is in use." })),
      menu("Forget one", named, forget),
    ],
  );
}

function typingBox() {
  const use = async (kind) => {
    const box = $("party-text");
    const options = { refused, reshapes: true, done: kind === "party" ? "The party is replaced." : "The party is changed." };
    if (box.value.trim() && (await editParty({ [kind]: box.value }, options))) box.value = "";
  };
  const onkeydown = (event) => void (event.key === "Enter" && !event.shiftKey && (event.preventDefault(), use("typed")));
  return h(
    "form", { onsubmit: (event) => (event.preventDefault(), use("typed")) },
    h("label", { class: "legend", for: "party-text" }, "Or type or paste"),
    h("textarea", { id: "party-text", rows: 2, wrap: "off", spellcheck: "false", placeholder: "Bob=5", onkeydown }),
    hint("Paste cells from a spreadsheet, or type a line. “Ann: nature=4” sets one modifier. “Bob=5” adds Bob, with +5 in every skill."),
    h("div", { id: "typed-error" }, refusal.file === state.file && mistake(refusal.error)),
    h("p", { class: "row" }, h("button", {}, "Add to the party"), button({ onclick: () => use("party") }, "Replace the party")),
  );
}

const SOURCES = {
  "D&D Beyond": "On the character's sheet choose Manage, then Export to PDF. A PDF does not state disadvantage, as from armour: type Ann: disadvantage=stealth below.",
  "Foundry VTT": "Right-click the actor in the sidebar, and choose Export Data.",
  "Pathbuilder 2e": "Open the menu, choose Export JSON, and save the JSON that it shows.",
  "The official fillable 5e sheet": "Save it. Do not print it to PDF.",
  "4e Character Builder": "The .dnd4e file that it saves.",
  "Anything else": "Copy the totals into a spreadsheet.",
};

function showForm() {
  const { rows, traits, sample, error } = form.party;
  const skills = form.fields.find(({ kind, main }) => kind === "skills" && main);
  const unused = form.traits.filter((trait) => !rows.some(([{ saved }]) => plain(saved) === trait));
  fill(
    $("party"),
    sample && hint("This is a sample party. Change any cell, or bring your own."),
    h("div", { id: "party-error", "data-key": "error" }, !form.party.missing?.length && mistake(error)),
    unknowns(rows),
    skills && !form.party.needs_skills && h("div", { "data-key": "skills" }, h("b", {}, "The skills that may be used here"), skillChips(skills)),
    rows.length > 0 && [
      grid(rows),
      h(
        "div", { class: "row", "data-key": "add" },
        button({ onclick: once(() => regrid(addCharacter)) }, "+ Character"),
        entry({ id: "new-skill", "aria-label": "A new skill", placeholder: "a new skill", size: 12 }, "+ Skill", addSkill),
        menu("Add a trait", unused.map((trait) => [trait, traits[trait]]), addAndShow),
      ),
    ],
  );
  fill(
    $("party-drop"),
    h("p", { class: "row" }, h("b", {}, "Drop character files here"), fileButton("Choose files", { id: "party-files", multiple: true }, openFiles)),
    hint("A PDF sheet, a spreadsheet, notes, .dnd4e or JSON. Each joins the party, or brings the character of that name up to date."),
    fold("How do I get the file?", Object.entries(SOURCES).map(([tool, how]) => hint(h("b", {}, `${tool}. `), how))),
  );
  fill(
    $("party-sources"),
    typingBox(),
    keptParties(),
    !sample && h("p", {}, link("Go back to the game's own party", () => editParty({ party: null }, { reshapes: true, done: "The game's own party is back." }))),
  );
}

offerDownloads($("party-downloads"), [["Party, CSV", "party", "csv"]], game);

export const party = { showForm };
