// Ties the page together. The main answer is asked for at once; the slower panels follow when typing pauses.

import { answer } from "./answer.js";
import { $, fill } from "./dom.js";
import { editor, openFile } from "./editor.js";
import { table } from "./heat.js";
import { odds } from "./odds.js";
import { openParty, refreshSetup, startSetup } from "./setup.js";
import { address, change, onChange, state } from "./state.js";
import { tracker } from "./tracker.js";

/** A view has `show()` for its controls, and `queues()` of panels: those of one queue are asked one after another. */
const VIEWS = { odds, table, tracker, editor };
const CALM = 120;
const tabs = [...$("tabs").children];
const viewName = () => (Object.hasOwn(VIEWS, state.view) ? state.view : "odds");
let latest = 0;
let shown = [];

async function refresh() {
  const turn = ++latest;
  const view = VIEWS[viewName()];
  const panels = view.queues().flat();
  for (const panel of shown) if (!panels.includes(panel)) panel.rest();
  for (const panel of (shown = panels)) panel.dropIfStale();
  const solved = answer.refresh();
  refreshSetup(() => VIEWS[viewName()].show());
  showTabs();
  view.show();

  const calm = new Promise((resolve) => setTimeout(resolve, view.prompt ? 0 : CALM));
  const [odds] = await Promise.all([solved, calm]);
  if (turn !== latest) return;
  if (!odds) {
    fill($("details"));
    for (const panel of panels) panel.say("This follows once there is an answer above.");
    return;
  }
  for (const queue of view.queues()) work(queue, turn);
}

async function work(queue, turn) {
  for (const panel of queue) if (turn === latest) await panel.refresh();
}

function showTabs() {
  for (const tab of tabs) {
    const chosen = tab.dataset.view === viewName();
    tab.setAttribute("aria-selected", chosen);
    tab.tabIndex = chosen ? 0 : -1;
    $(`view-${tab.dataset.view}`).hidden = !chosen;
  }
}

tabs.forEach((tab, place) => {
  tab.onclick = () => change({ view: tab.dataset.view });
  tab.onkeydown = ({ key }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!by) return;
    const next = tabs.at((place + by) % tabs.length);
    next.focus();
    next.click();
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
  const files = [...event.dataTransfer.files];
  const challenge = files.find((file) => /\.toml$/i.test(file.name));
  if (challenge) openFile(challenge);
  if (files.some((file) => file !== challenge)) openParty(files.filter((file) => file !== challenge));
});

$("copy").onclick = async () => {
  $("copy").textContent = await navigator.clipboard.writeText(address()).then(() => "✓ Copied", () => "Copy the address bar");
  setTimeout(() => ($("copy").textContent = "Copy link"), 2000);
};

const root = document.documentElement;
root.style.colorScheme = localStorage.theme ?? "";
$("theme").onclick = () => {
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.style.colorScheme = dark ? "light" : "dark";
};

// An answer also comes after "Try again", when the panels that waited for it must follow.
answer.settled = refresh;
onChange(refresh);
refresh();
startSetup();
