// The side of the page: the challenge, the party, the kind of play, the settings and the house rules.

import { ask, askAbout, inPageWords } from "./ask.js";
import { $, fill, h, setOptions, setValue, showDocument, words } from "./dom.js";
import { fieldFor } from "./fields.js";
import { OWN, change, game, state } from "./state.js";

let shipped = { challenges: [], rules: [] };
let asked = { key: null, running: null };
/** The latest description of the challenge. */
export let form = { fields: [], figures: [], totals: [] };

const ruleFields = new Map();
/** The latest files opened. Their refusal stays in sight until the party changes. */
let opened = {};

export async function startSetup() {
  $("challenge").oninput = (event) =>
    change({ challenge: event.target.value, settings: ruleSettings(), move: [], of: "checks", show: "win", rows: "", columns: "" });
  $("party").oninput = (event) => change({ party: event.target.value }, "party");
  $("party-open").onclick = () => $("party-files").click();
  $("party-files").onchange = (event) => openParty([...event.target.files]).then(() => (event.target.value = ""));
  $("reset").onclick = () => change({ settings: {} });
  for (const radio of document.getElementsByName("play")) radio.onchange = () => change({ play: radio.value });
  const wide = matchMedia("(min-width: 860px)");
  (wide.onchange = () => ($("setup").open = wide.matches))();

  shipped = (await ask("list", {})).answer ?? shipped;
  fill($("rules"), shipped.rules.map(ruleBox));
  showState();
  showFields();
}

/** The settings that belong to house rules, which outlast a change of challenge. */
function ruleSettings() {
  const kept = form.fields.filter((field) => state.with.includes(field.rule)).map((field) => field.name);
  return Object.fromEntries(Object.entries(state.settings).filter(([name]) => kept.includes(name)));
}

function ruleBox({ name, title, parameters }) {
  const onchange = (event) => {
    const others = state.with.filter((other) => other !== name);
    const settings = Object.entries(state.settings).filter(([setting]) => !parameters.includes(setting));
    change(event.target.checked ? { with: [...others, name] } : { with: others, settings: Object.fromEntries(settings) });
  };
  ruleFields.set(name, h("div", { class: "nested" }));
  const box = h("input", { type: "checkbox", name: "with", value: name, onchange });
  const label = h("label", { class: "rule" }, box, h("span", {}, words(name.replaceAll("-", " ")), h("small", {}, title)));
  return [label, ruleFields.get(name)];
}

export async function openParty(files) {
  const these = (opened = {});
  const { answer, error } = await askAbout("party", files);
  if (these !== opened) return;
  opened = { error, party: state.party };
  showPartyError(error);
  if (answer) change({ party: answer.text });
}

function showPartyError(error = "") {
  $("party-error").hidden = !error;
  $("party-error").textContent = inPageWords(error);
  $("party").setAttribute("aria-invalid", Boolean(error));
  if (error) $("setup").open = true;
}

function showState() {
  const own = state.file || state.challenge === OWN ? [[OWN, "Your own rules"]] : [];
  setOptions($("challenge"), [...shipped.challenges.map(({ name, title }) => [name, title]), ...own], state.challenge);
  setValue($("party"), state.party);
  $("party").rows = Math.min(6, state.party.split("\n").length);
  $("reset").hidden = !Object.keys(state.settings).length;
  for (const radio of document.getElementsByName("play")) radio.checked = radio.value === state.play;
  for (const box of document.getElementsByName("with")) box.checked = state.with.includes(box.value);
}

/** Moves no field that is in its place already, since that would take the keyboard from it. */
function place(parent, fields) {
  const elements = fields.map(fieldFor);
  for (const child of [...parent.children]) if (!elements.includes(child)) child.remove();
  elements.forEach((element, at) => parent.children[at] === element || parent.insertBefore(element, parent.children[at] ?? null));
}

function showFields() {
  const own = form.fields.filter((field) => !ruleFields.has(field.rule));
  const more = own.filter((field) => !field.main);
  const changed = more.filter((field) => Object.hasOwn(state.settings, field.name)).length;
  place($("main-fields"), own.filter((field) => field.main));
  place($("more-fields"), more);
  for (const [rule, parent] of ruleFields) place(parent, form.fields.filter((field) => field.rule === rule));
  $("more-count").parentElement.hidden = !more.length;
  $("more-count").textContent = `${more.length} more settings${changed ? `, ${changed} changed` : ""}`;
}

function showForm() {
  showFields();
  if (opened.error && opened.party !== state.party) opened = {};
  showPartyError(opened.error ?? form.party.error);
  $("author").textContent = form.author ? `Rules by ${form.author}` : "About these rules";
  fill($("about"), form.about.map((paragraph) => h("p", {}, paragraph)));
  if (!state.party.trim()) $("party").placeholder = form.party.text;
  $("party-size").textContent = `${state.party.trim() ? "Read as" : "The default party:"} ${form.party.size} character${form.party.size > 1 ? "s" : ""}`;
  showDocument($("roster"), form.roster);
}

/** `whenKnown` hears when `form` has changed. */
export async function refreshSetup(whenKnown) {
  showState();
  const body = { ...game(), play: "" };
  if (asked.key === JSON.stringify(body)) return;
  asked.running?.abort();
  const { signal } = (asked = { key: JSON.stringify(body), running: new AbortController() }).running;
  const { answer } = await ask("form", body, { signal });
  if (signal.aborted || !answer) return;
  form = answer;
  showForm();
  whenKnown();
}
