// Ties the page together. The main answer is asked for at once; the slower panels follow when typing pauses.

import { answer, showRemarks } from "./answer.js";
import { loadCatalogue } from "./catalogue.js";
import { button, icon, link, warning } from "./controls.js";
import { $, fill, h } from "./dom.js";
import { clearDownloads } from "./downloads.js";
import { openFiles } from "./dropped.js";
import { form, isFresh, markBusy, refreshForm, unreadable } from "./form.js";
import { showHeader, undoKeys } from "./header.js";
import { openAddress } from "./scenes.js";
import { showSettings } from "./settings.js";
import { isFull } from "./shelf.js";
import { change, note, notes, onChange, state } from "./state.js";
import { editor } from "./views/editor.js";
import { games } from "./views/games.js";
import { handout } from "./views/handout.js";
import { table } from "./views/heat.js";
import { odds } from "./views/odds.js";
import { party } from "./views/party.js";
import { play } from "./views/play.js";
import { scene } from "./views/scene.js";
import { tune } from "./views/tune.js";

/**
 * By their names in the address. A view may have `show()`; `showForm()`, for when the form is fresh; and `queues()` of
 * panels, of which those in one queue are asked one after another. It `hasSettings` beside it, or it `standsAlone`,
 * without even the main answer. It may have an `undo(redo)` of its own.
 */
const VIEWS = { games, party, scene, odds, handout, tracker: play, table, tune, editor };
const NEXT = {
  party: ["scene", "Next: the scene"], scene: ["odds", "Next: the odds"], odds: ["handout", "Next: the handout"], handout: ["tracker", "Next: play it"],
};
const CALM = 120;
const tabs = [...document.querySelectorAll("[role=tab]")];
const viewName = () => (Object.hasOwn(VIEWS, state.view) ? state.view : "odds");
let latest = 0;
let shown = [];

async function refresh() {
  const turn = ++latest;
  const view = VIEWS[viewName()];
  const queues = view.queues?.() ?? [];
  const panels = queues.flat();
  for (const panel of shown) if (!panels.includes(panel)) panel.rest();
  for (const panel of (shown = panels)) panel.dropIfStale();
  // Where questions take turns, her next click waits for the form. Only the first answer goes before it.
  if (form) refreshForm();
  const solved = view.standsAlone ? (answer.rest(), true) : answer.refresh();
  refreshForm();
  loadCatalogue();
  show(view);

  const calm = new Promise((resolve) => setTimeout(resolve, view.standsAlone ? 0 : CALM));
  const [hasAnswer] = await Promise.all([solved, calm]);
  if (turn !== latest) return;
  if (hasAnswer) for (const queue of queues) work(queue, turn);
  else for (const panel of panels) panel.say("This follows once there is an answer above.");
}

async function work(queue, turn) {
  for (const panel of queue) if (turn === latest) await panel.refresh();
}

function show(view) {
  if (document.body.dataset.view !== viewName()) scrollTo(0, 0);
  document.body.dataset.view = viewName();
  document.body.classList.remove("opening");
  for (const tab of tabs) {
    const isChosen = tab.dataset.view === viewName();
    tab.ariaSelected = isChosen;
    tab.tabIndex = isChosen ? 0 : -1;
    $(`view-${tab.dataset.view}`).hidden = !isChosen;
  }
  $("answer").hidden = Boolean(view.standsAlone);
  $("side").hidden = !view.hasSettings;
  const [next, label] = NEXT[viewName()] ?? [];
  fill($("next"), next && button({ class: "primary", onclick: () => change({ view: next }) }, `${label} →`));
  showNotes();
  clearDownloads();
  answer.redraw();
  showRemarks();
  view.show?.();
  markBusy();
  showHeader();
  if (!isFresh()) return;
  for (const part of document.querySelectorAll(".from-file")) {
    part.inert = Boolean(unreadable);
    part.classList.toggle("blank", !form);
  }
  if (!form || unreadable) return;
  showSettings();
  view.showForm?.();
}

function showNotes() {
  const line = (told) => {
    const { text = told, wrong, offer } = told;
    return h("p", { class: wrong && "wrong", role: wrong && "alert" }, text, " ", offer && link(offer[0], () => offer[1]()));
  };
  fill($("notes"), notes.length > 0 && h("div", { class: "note" }, h("div", {}, notes.map(line)), icon("×", "Dismiss", () => note())));
  fill(
    $("troubles"),
    isFull() && warning("This browser cannot keep your work. Save it as a file, or copy its link."),
    unreadable && state.view !== "editor" && warning("The form waits until the file can be read. ", link("Open the file", () => change({ view: "editor" }))),
  );
}

tabs.forEach((tab, place) => {
  tab.onclick = () => change({ view: tab.dataset.view });
  tab.onkeydown = ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    const next = tabs.at((place + by) % tabs.length);
    next.click();
    next.focus();
  };
});

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  openFiles([...event.dataTransfer.files]);
});
addEventListener("keydown", (event) => undoKeys(event, VIEWS[viewName()].undo));

// An answer also comes after "Try again", when the panels that waited for it must follow.
answer.settled = refresh;
onChange(refresh);
addEventListener("popstate", openAddress);
openAddress();
