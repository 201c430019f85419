// The main answer, which stays in sight above every view.

import { stateIn } from "./address.js";
import { endingsBar, endingsKey } from "./charts.js";
import { button, fileButton, hint, link, menu, mistake, remark } from "./controls.js";
import { $, fill, h, sentence } from "./dom.js";
import { openFiles } from "./dropped.js";
import { skillChips } from "./fields.js";
import { edit, form, isFresh, isOfLength, unreadable } from "./form.js";
import { goToLine } from "./lines.js";
import { Panel } from "./panel.js";
import { allKept } from "./shelf.js";
import { change, game, sceneId, state } from "./state.js";

export const usualTarget = () => (isOfLength() ? "5 rounds" : "75%");
/** A bare 70 can only mean 70%. */
export const target = () => (Number(state.target) > 1 && !isOfLength() ? `${Number(state.target)}%` : state.target.trim() || usualTarget());

function draw(odds) {
  document.title = `${odds.lead.figure} · ${odds.title} · markov-skill`;
  const aim = () => change({ view: "odds" });
  return [
    h("p", { class: "big" }, h("strong", { id: "win" }, odds.lead.figure), h("span", {}, odds.lead.words)),
    h(
      "div", { class: "summary" },
      h("h2", {}, sentence(odds.title)),
      endingsBar(odds),
      endingsKey(odds),
      hint(`${odds.length}, with ${odds.play} play`, h("span", { class: "aside" }, !odds.obstacles?.length && odds.dcs && ` · ${odds.dcs}`)),
    ),
    state.view !== "odds" && button({ class: "aim", onclick: aim }, `Make it ${target()}`),
  ];
}

/** These stand below the answer and scroll away, since they could fill a phone's screen. */
export function showRemarks() {
  const odds = !$("answer").hidden && answer.answer;
  if (odds || $("answer").hidden || answer.reply.error) fill($("remarks"), odds && [odds.costs, odds.not_counted, ...odds.warnings].filter(Boolean).map(remark));
}

/** Marks the part of the scene that the answer's mistake is about, or the nearest above it. Gives that part. */
export function markMistake() {
  const { path = [] } = answer.reply;
  const parts = [...$("scene").querySelectorAll("[data-path]")];
  const starts = path.map((_, place) => JSON.stringify(path.slice(0, path.length - place)));
  const wrong = starts.map((start) => parts.find(({ dataset }) => dataset.path === start)).find(Boolean);
  for (const part of parts) part.classList.toggle("mistaken", part === wrong);
  return wrong;
}

function showMistake() {
  change({ view: "scene" });
  const wrong = markMistake();
  wrong?.closest("details")?.setAttribute("open", "");
  wrong?.scrollIntoView({ block: "center" });
}

function askForBase(name) {
  const scenes = allKept("scene").filter(({ id }) => id !== sceneId).map(({ hash, title }) => [stateIn(hash).file, title || "Untitled"]);
  const choose = fileButton("Choose it", {}, ([file]) => openFiles([new File([file], name.split(/[\\/]/).at(-1))]));
  return h(
    "div", {}, h("h2", {}, `This scene builds on ${name}`),
    h("p", { class: "row" }, "Drop that file here, or", choose, scenes.length > 0 && menu("Build on one of your scenes", scenes, (base) => edit([{ base }]))),
  );
}

/** What is only still to be chosen is no mistake. */
function explain({ error, line, path }) {
  document.title = "markov-skill";
  if (isFresh() && unreadable?.missing) return askForBase(unreadable.missing);
  if (isFresh() && form?.party.missing?.length) {
    const choose = fileButton("Choose files", { multiple: true }, openFiles);
    return h("div", {}, h("h2", {}, `The party is in ${form.party.missing.join(" and ")}`), h("p", { class: "row" }, "Drop the files here, or", choose));
  }
  if (isFresh() && form?.party.needs_skills) {
    return h("div", {}, h("h2", {}, "Which skills may the party use?"), skillChips(form.fields.find(({ name }) => name === "skills")));
  }
  if (isFresh() && form?.obstacles?.rows.flatMap((row) => [row, ...row.ways]).some(({ skills }) => skills.some(({ unknown }) => unknown))) {
    const show = state.view !== "scene" && link("Pick their skills", () => change({ view: "scene" }));
    return h("div", {}, h("h2", {}, "The obstacles need skills from this party"), hint("Each obstacle's missing skills are marked. ", show));
  }
  if (isFresh() && form?.party.error && state.view !== "editor") {
    return mistake(error, state.view !== "party" && link("Go to the party, or drop its file here", () => change({ view: "party" })));
  }
  const isInScene = isFresh() && !unreadable && path?.length > 1 && (path[0] === "obstacle" || form?.sections.some(({ key }) => key === path[0]));
  if (isInScene && state.view !== "editor") return mistake(error, link("Show me", showMistake));
  return line && mistake(error, link(`Go to line ${line}`, () => goToLine(line)));
}

export const answer = new Panel($("answer"), "solve", { body: game, draw, explain });
