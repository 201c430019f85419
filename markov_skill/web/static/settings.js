// The side of the page: the game, the kind of play, the settings and the house rules.

import { shipped } from "./catalogue.js";
import { fold, hint, link, mistake, select } from "./controls.js";
import { $, fill, h, words } from "./dom.js";
import { fieldFor } from "./fields.js";
import { edit, form, set } from "./form.js";
import { openNew } from "./scenes.js";
import { state } from "./state.js";

const PLAYS = { typical: "The players follow fixed habits.", optimal: "Every choice is the best there is." };
const MAIN_HABITS = 3;
/** A rule that the game has just refused, until the file changes. */
let refusal = {};

function gameGroup() {
  const games = shipped.challenges.map(({ name, title }) => [name, title]);
  if (!games.some(([name]) => name === form.game)) games.push([form.game, form.game === "basic" ? "Your own rules" : form.game]);
  return h(
    "div", { class: "group" },
    h("label", { class: "legend", for: "game" }, "Game"),
    select({ id: "game", value: form.game }, games, (challenge) => openNew({ challenge }, state.view)),
  );
}

function playGroup() {
  const option = (play) => h(
    "label", {},
    h("input", { type: "radio", name: "play", checked: form.play === play, onchange: () => edit([{ put: ["play"], value: play === "typical" ? null : play }]) }),
    h("span", {}, words(play)),
  );
  const habits = form.fields.filter(({ table }) => table);
  const [main, more] = [habits.slice(0, MAIN_HABITS), habits.slice(MAIN_HABITS)];
  return h(
    "fieldset", { class: "group" },
    h("legend", {}, "How your table plays"), h("div", { class: "segments" }, Object.keys(PLAYS).map(option)), hint(PLAYS[form.play], form.play === "typical" && form.help && ` Each rolls his best skill, and the weak ${form.help.name} the strong.`),
    h("div", { "data-key": "habits" }, main.map(fieldFor)), folded(more, "more"),
  );
}

/** It opens by itself where something is wrong. */
function folded(fields, more) {
  const changed = fields.filter(({ given }) => given !== null).length;
  const folder = fold(`${fields.length} ${more}${changed ? `, ${changed} changed` : ""}`, fields.map(fieldFor));
  if (fields.some(({ error }) => error)) folder.open = true;
  return fields.length > 0 && folder;
}

/** A setting or a rule that the file names, and that the game has no place for. */
function stray({ set: setting, rule, error }) {
  const remove = () => (setting ? set({ [setting]: "" }) : edit([{ rule, on: false }]));
  return mistake(error, link(`Remove ${setting ?? rule}`, remove));
}

function settingsGroup() {
  const own = form.fields.filter(({ rule, table, of_obstacle, given }) => !table && !form.rules.includes(rule) && !(of_obstacle && given === null));
  const defaults = Object.fromEntries(form.fields.filter(({ given }) => given !== null).map(({ name }) => [name, ""]));
  return h(
    "fieldset", { class: "group" },
    h("legend", {}, "Settings ", Object.keys(defaults).length > 0 && link("Reset all", () => set(defaults))),
    form.strays.map(stray),
    h("div", {}, own.filter(({ main }) => main).map(fieldFor)),
    folded(own.filter(({ main }) => !main), "more settings"),
  );
}

function ruleBox({ name, title }) {
  const refused = (error) => (refusal = { name, error, file: state.file });
  const onchange = ({ target }) => edit([{ rule: name, on: target.checked }], { refused });
  return h(
    "div", { "data-key": name },
    h(
      "label", { class: "rule" },
      h("input", { type: "checkbox", checked: form.rules.includes(name), onchange }),
      h("span", {}, words(name.replaceAll("-", " ")), h("small", {}, title)),
    ),
    refusal.name === name && refusal.file === state.file && h("p", { class: "warning", role: "alert" }, refusal.error),
    h("div", { class: "nested" }, form.fields.filter(({ rule }) => rule === name).map(fieldFor)),
  );
}

export function showSettings() {
  const rules = h("fieldset", { class: "group" }, h("legend", {}, "House rules"), shipped.rules.map(ruleBox));
  fill($("settings"), gameGroup(), settingsGroup(), playGroup(), rules);
  if (form.strays.length || form.fields.some(({ error }) => error)) $("setup").open = true;
}

const wide = matchMedia("(min-width: 860px)");
(wide.onchange = () => ($("setup").open = wide.matches))();
