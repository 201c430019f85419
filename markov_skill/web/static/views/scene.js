// The scene: its title, and its obstacles in the order in which they are met.

import { answer } from "../answer.js";
import { button, entry, hint, icon, link, menu, once, remover, stepper, textField } from "../controls.js";
import { $, fill, h, words } from "../dom.js";
import { edit, form, valueOf } from "../form.js";
import { change } from "../state.js";

const put = (path, value, field = null) => edit([{ put: path, value }], { field });
const typeInto = (path, read) => (text) => put(path, read(text), path.join(" "));

function skillRow(place, { key, label: title, dc, formula, rolled, best, chance, unknown }, unused, isOnly) {
  const path = ["obstacle", place, "skills", key];
  const label = `${title} DC at obstacle ${place + 1}`;
  const type = (text) => /^\s*[-+]?\s*$/.test(text) || edit([{ dc: path, value: valueOf(text) }], { field: path.join(" ") });
  const swap = (skill) => edit([{ put: path, value: null }, { dc: ["obstacle", place, "skills", skill], value: valueOf(formula || dc) }]);
  const who = unknown
    ? menu("Not in this party. Use instead", unused, swap, { class: "unknown" })
    : chance && h(
      "span", { class: "best" },
      h("span", {}, best, rolled && h("small", {}, rolled)),
      h("span", { class: "meter", "aria-hidden": "true" }, h("i", { style: `width:${100 * chance.value}%` })),
      h("b", {}, chance.text),
    );
  return h(
    "li", { "data-key": key },
    h("span", { class: "skill" }, title, formula && h("small", {}, `DC from “${formula}”`)),
    h("span", { class: "dc" }, h("span", { class: "hint" }, "DC"), stepper({ value: dc, "aria-label": label }, { label, low: -100, high: 200 }, type)),
    h("span", { class: "who" }, who),
    remover(`Remove ${title} from obstacle ${place + 1}`, () => edit([{ put: path, value: null }], { done: `Removed ${title}.` }), isOnly),
  );
}

function obstacleCard({ name, needs, needed, group, skills }, place, all) {
  const at = (key) => ["obstacle", place, key];
  const addSkill = (skill) => edit([{ dc: [...at("skills"), skill], value: valueOf(skills.at(-1)?.dc ?? form.obstacles.dc) }]);
  const unused = form.party.skills.filter((skill) => !skills.some((each) => each.name === skill)).map((skill) => [skill, words(skill)]);
  const move = (by) => once(() => edit([{ move: ["obstacle"], name, from: place, to: place + by }], { reshapes: true }));
  const remove = () => edit([{ remove: ["obstacle"], name, from: place }], { reshapes: true, done: `Removed “${name}”.` });
  const odds = answer.answer?.obstacles?.[place];
  const label = `Needed at obstacle ${place + 1}`;
  return h(
    "li", { class: "obstacle" },
    h(
      "div", { class: "head" },
      h("span", { class: "number", "aria-hidden": "true" }, place + 1),
      textField({ class: "name", value: name, "aria-label": `Name of obstacle ${place + 1}`, autocapitalize: "sentences" }, typeInto(at("name"), (text) => (name = text))),
      h("span", { class: "needs" }, h("span", { class: "hint" }, "Needs"),
        stepper({ value: needs, placeholder: needed, "aria-label": label }, { label, low: 1, high: 100 }, typeInto(at("needs"), valueOf)),
        needs && needed && needs !== needed && h("span", { class: "hint" }, `${needed} with the settings`)),
      h(
        "span", { class: "tools" },
        icon("↑", `Move obstacle ${place + 1} up`, move(-1), place === 0),
        icon("↓", `Move obstacle ${place + 1} down`, move(1), place === all.length - 1),
        remover(`Remove obstacle ${place + 1}`, remove),
      ),
    ),
    h("ul", {}, skills.map((skill) => skillRow(place, skill, unused, skills.length === 1))),
    h(
      "div", { class: "foot" },
      form.party.skills.length
        ? menu("Add a skill", unused, addSkill, { "aria-label": `Add a skill to obstacle ${place + 1}` })
        : entry({ "aria-label": `A skill for obstacle ${place + 1}`, placeholder: "another skill", size: 12 }, "Add", addSkill),
      h("label", { class: "hint" }, h("input", { type: "checkbox", checked: group, onchange: ({ target }) => put(at("group"), target.checked || null) }), "Group check"),
      odds && hint("Reached ", h("b", {}, odds.reached.text), " · lost here ", h("b", {}, odds.lost.text)),
    ),
  );
}

function obstacles({ rows, inherited, dc }) {
  const skills = { [form.party.skills.find((skill) => !rows.at(-1)?.skills.some(({ name }) => name === skill)) ?? "athletics"]: valueOf(dc) };
  let number = rows.length + 1;
  while (rows.some(({ name }) => name === `Obstacle ${number}`)) number++;
  const add = once(() => edit([{ add: ["obstacle"], value: { name: `Obstacle ${number}`, skills } }]));
  const none = inherited.length
    ? `These odds are for the game's sample obstacles: ${inherited.join(", ")}. Add one to begin your own.`
    : "This is one challenge, shaped by its settings. With obstacles, each part of it has its own skills and DCs.";
  return [
    hint(rows.length ? "The party meets these in order. Beside each skill is who is best at it, and his chance on one roll." : none),
    h("ol", { class: "obstacles" }, rows.map(obstacleCard)),
    button({ class: "add", onclick: add }, "+ Add an obstacle"),
  ];
}

function showForm() {
  const welcome = form.party.sample && form.obstacles?.rows.length > 0 && h(
    "p", { class: "welcome" },
    h("b", {}, "Make this scene yours. "),
    link("Bring your party", () => change({ view: "party" })), ", change the obstacles below, or ",
    link("pick another game", () => change({ view: "games" })), ". The odds follow as you go.",
  );
  fill(
    $("scene"),
    welcome,
    textField({ class: "scene-title", value: form.title, placeholder: "Name your scene", "aria-label": "Title", autocapitalize: "sentences" }, typeInto(["title"], (text) => text || null)),
    form.obstacles ? obstacles(form.obstacles) : hint("This game is one challenge, with no separate obstacles. Shape it with its settings and house rules."),
  );
  fill($("about"), h("h2", {}, "The rules in brief"), form.about.map((paragraph) => h("p", {}, paragraph)), form.author && hint(`Rules by ${form.author}.`));
}

export const scene = { showForm, hasSettings: true };
