// The obstacles, in the order in which they are met, each with its skills or its ways.

import { answer } from "../answer.js";
import { button, entry, hint, menu, once, remover, select, stepper } from "../controls.js";
import { $, h } from "../dom.js";
import { edit, form, titled, valueOf } from "../form.js";
import { at, fieldsOf, freeName, nameField, offersOf, put, tableTools, whenWhole } from "../keys.js";
import { change, note } from "../state.js";

const NEW_SKILL = "Another skill…";

const unusedBeside = (skills) => form.party.skills.filter((skill) => !skills.some(({ name }) => name === skill));

/** One skill that the last of these parts does not have, at the usual DC. */
const firstSkills = (parts) => ({ [unusedBeside(parts.at(-1)?.skills ?? [])[0] ?? "athletics"]: valueOf(form.obstacles.dc) });

function skillRow(part, { key, label: title, dc, formula, rolled, best, chance, unknown }, where) {
  const path = [...part.path, "skills", key];
  const label = `${title} DC at ${where}`;
  const type = whenWhole((value) => edit([{ dc: path, value }], { field: path.join(" ") }));
  const swap = (skill) => edit([{ dc: [...part.path, "skills", skill], value: valueOf(formula || dc) }, { put: path, value: null }], { reshapes: true });
  const who = unknown
    ? menu("Not in this party. Use instead", unusedBeside(part.skills).map(titled), swap, { class: "unknown" })
    : chance && h(
      "span", { class: "best" },
      h("span", {}, best, rolled && h("small", {}, rolled)),
      h("span", { class: "meter", "aria-hidden": "true" }, h("i", { style: `width:${100 * chance.value}%` })),
      h("b", {}, chance.text),
    );
  return h(
    "li", { "data-key": key, ...at(path) },
    h("span", { class: "skill" }, title, formula && h("small", {}, `DC from “${formula}”`)),
    h("span", { class: "dc" }, h("span", { class: "hint" }, "DC"), stepper({ value: dc, "aria-label": label }, { label, low: -100, high: 200 }, type)),
    h("span", { class: "who" }, who),
    remover(`Remove ${title} from ${where}`, () => put(path, null, { reshapes: true, done: `Removed ${title}.` }), part.skills.length === 1),
  );
}

function skillAdder({ path, skills }, where) {
  const add = (skill) => edit([{ dc: [...path, "skills", skill], value: valueOf(skills.at(-1)?.dc ?? form.obstacles.dc) }]);
  if (!form.party.skills.length) return entry({ "aria-label": `A skill for ${where}`, placeholder: "another skill", size: 12 }, "Add", add);
  const options = [...unusedBeside(skills).map(titled), [NEW_SKILL, NEW_SKILL]];
  const choose = (skill) => (skill === NEW_SKILL ? askForSkill() : add(skill));
  return menu("Add a skill", options, choose, { class: "quiet", "aria-label": `Add a skill to ${where}` });
}

function askForSkill() {
  change({ view: "party" });
  note("Name the skill here, and give each character his modifier. The obstacles will then offer it.");
  $("new-skill")?.focus();
}

function successesNeeded({ path, needs, needed }, where) {
  const [label, own] = [`Needed at ${where}`, [...path, "needs"]];
  const type = (text) => put(own, valueOf(text), { field: own.join(" ") });
  return [
    stepper({ value: needs, placeholder: needed, "aria-label": label }, { label, low: 1, high: 100 }, type),
    needs && needed && needs !== needed && h("span", { class: "hint" }, `${needed} with the settings`),
  ];
}

function waysNeeded({ path, ways, ways_needed: value }, where) {
  const counts = ways.map((_, place) => [`${place + 1}`, place ? `${place + 1} ways` : "any one way"]);
  return select({ value, "aria-label": `Ways needed at ${where}` }, [...counts, ["all", "every way"]], (text) => put([...path, "ways_needed"], valueOf(text)));
}

/** What an obstacle and a way have alike. */
function partOf(part, where, tools, ...foot) {
  const hasWays = part.ways.length > 0;
  const way = (each, place) => {
    const label = `way ${place + 1} of ${where}`;
    return h("li", { class: "way", ...at(each.path) }, partOf(each, label, tableTools(each, place, part.ways.length, label, { fewest: 1 }), offersOf(each, label)));
  };
  return [
    h(
      "div", { class: "head" },
      part.path.length === 2 && h("span", { class: "number", "aria-hidden": "true" }, part.path[1] + 1),
      nameField(part, where),
      h("span", { class: "needs" }, h("span", { class: "hint" }, "Needs"), (hasWays ? waysNeeded : successesNeeded)(part, where)),
      tools,
    ),
    hasWays ? h("ol", {}, part.ways.map(way)) : h("ul", {}, part.skills.map((skill) => skillRow(part, skill, where))),
    h("div", { "data-key": "keys" }, fieldsOf(part, where)),
    h("div", { class: "foot", "data-key": "foot" }, !hasWays && skillAdder(part, where), foot),
  ];
}

function obstacleCard(obstacle, place, all) {
  const where = `obstacle ${place + 1}`;
  const parts = obstacle.ways.length ? obstacle.ways : [obstacle];
  const addWay = () => edit([{ add: [...obstacle.path, "way"], value: { name: freeName("Way", parts), skills: firstSkills(parts) } }], { reshapes: true });
  const isGroup = obstacle.fields.some(({ key, value }) => key === "group" && value === "true");
  const odds = answer.answer?.obstacles?.[place];
  return h("li", { class: "obstacle", ...at(obstacle.path) }, partOf(
    obstacle, where, tableTools(obstacle, place, all.length, where),
    offersOf(obstacle, where, isGroup ? [] : [["Another way past it", addWay]]),
    odds && hint("Reached ", h("b", {}, odds.reached.text), " · lost here ", h("b", {}, odds.lost.text)),
  ));
}

export function obstacles({ rows, inherited }) {
  const add = once(() => edit([{ add: ["obstacle"], value: { name: freeName("Obstacle", rows), skills: firstSkills(rows) } }]));
  const none = inherited.length
    ? `These odds are for the game's sample obstacles: ${inherited.join(", ")}. Add one to begin your own.`
    : "This is one challenge, shaped by its settings. With obstacles, each part of it has its own skills and DCs.";
  return [
    hint(rows.length ? "The party meets these in order. Beside each skill is who is best at it, and his chance on one roll." : none),
    h("ol", { class: "obstacles" }, rows.map(obstacleCard)),
    button({ class: "add", onclick: add }, "+ Add an obstacle"),
  ];
}
