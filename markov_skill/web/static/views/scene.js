// The scene: its title, its obstacles, and what holds for the whole of it, such as its outcomes.

import { answer, markMistake } from "../answer.js";
import { button, hint, link, once, select, textField } from "../controls.js";
import { $, fill, h } from "../dom.js";
import { edit, form, set } from "../form.js";
import { at, consequenceRows, fieldsOf, freeName, nameField, offersOf, put, tableTools } from "../keys.js";
import { change } from "../state.js";
import { obstacles } from "./obstacles.js";

const NOUNS = { spend: "spend", outcome: "outcome", threshold: "turning point" };

function begin({ path, first, new: value }) {
  return edit(first.length ? first.map((each) => ({ add: path, value: each })) : [{ put: path, value }], { reshapes: true });
}

/** A new outcome goes above the last, which takes all the rest. */
function another({ key, path, rows, first: [first] }) {
  if (key === "outcome") return edit([{ add: path, value: { name: freeName("Outcome", rows), min_successes: 2 }, to: rows.length - 1 }], { reshapes: true });
  return edit([{ add: path, value: first.name ? { ...first, name: freeName("Spell", rows) } : first }]);
}

function aimPicker() {
  const aim = form.fields.find(({ name }) => name === "aim");
  const choose = (name) => set({ aim: name === aim.default ? "" : name });
  const options = aim?.options?.map((name) => [name, name === aim.default ? name : `${name}, or better`]);
  return options && h("label", { class: "row" }, h("b", {}, "To win means"), select({ value: aim.value }, options, choose));
}

function section(field) {
  const { key, label: title, meaning, rows } = field;
  const noun = NOUNS[key];
  const row = (table, place) => {
    const label = `${noun} ${place + 1}`;
    const odds = key === "outcome" && answer.answer?.outcomes.find(({ name }) => name === table.name);
    return h(
      "div", { class: "entry-card", ...at(table.path) },
      h(
        "div", { class: "head" },
        table.name === null ? hint(`At ${label}`) : nameField(table, label),
        odds && hint(h("b", {}, odds.text), place > 0 && odds.or_better?.value < 1 && ` · ${odds.or_better.text} or better`),
        tableTools(table, place, rows.length, label, { isOrdered: key === "outcome" }),
      ),
      fieldsOf(table, label), offersOf(table, label),
    );
  };
  const more = key === "spend" ? "spell or item" : noun;
  return h(
    "section", { class: "part", "data-key": key, ...at(field.path) },
    h("h2", {}, title), hint(meaning), key === "outcome" && aimPicker(),
    noun ? [rows.map(row), button({ class: "link", onclick: once(() => another(field)) }, `Add another ${more}`)] : consequenceRows(field, `in ${title.toLowerCase()}`),
  );
}

function leftOut(name, _, all) {
  const others = all.filter((each) => each !== name);
  return h("span", {}, `${name} `, link("Put it back", once(() => put(["without"], others.length ? others : null)), { "aria-label": `Put back ${name}` }));
}

function showForm() {
  const welcome = form.party.sample && form.obstacles?.rows.length > 0 && h(
    "p", { class: "welcome" },
    h("b", {}, "Make this scene yours. "),
    link("Bring your party", () => change({ view: "party" })), ", change the obstacles below, or ",
    link("start from another", () => change({ view: "games" })), ". The odds follow as you go.",
  );
  const absent = form.sections.filter(({ rows }) => !rows.length);
  const retitle = (text) => put(["title"], text || null, { field: "title" });
  fill(
    $("scene"),
    welcome,
    textField({ class: "scene-title", value: form.title, placeholder: "Name your scene", "aria-label": "Title", autocapitalize: "sentences" }, retitle),
    form.obstacles ? obstacles(form.obstacles) : hint("This game is one challenge, with no separate obstacles. Shape it with its settings and house rules."),
    form.left_out.length > 0 && h("p", { class: "row hint", "data-key": "left out" }, "Left out of the game:", form.left_out.map(leftOut)),
    form.sections.filter(({ rows }) => rows.length).map(section),
    h("p", { class: "row", "data-key": "absent" }, absent.map((each) => button({ class: "quiet", "data-key": each.key, onclick: once(() => begin(each)) }, `+ ${each.label}`))),
  );
  markMistake();
  fill($("about"), h("h2", {}, "The rules in brief"), form.about.map((paragraph) => h("p", {}, paragraph)), form.author && hint(`Rules by ${form.author}.`));
}

export const scene = { showForm, hasSettings: true };
