// The form and the file are one thing: the form is read from the file, and each change to it is made in the file.

import { change, game, label, note, redraw, sceneId, state, turns, undo } from "./state.js";
import { ask } from "./transport.js";

/** The latest description of this scene's file, or null before the first. */
export let form = null;
/** Why the file cannot be shown as a form, if it cannot: an `error` with its `line`, or the file that is `missing`. */
export let unreadable = null;
let described = null;
/** The scene that the form is of, and the page's turn when it came. */
let drawn = {};
let asking = null;
const waiting = [];
let working = null;

/** Whether the form shows the file as it stands, with no change on its way. */
export const isFresh = () => described === state.file && !waiting.length;

export const isEditing = () => waiting.length > 0;

/** Resolves once every change that is on its way is in the file. */
export async function settled() {
  while (waiting.length) await working;
}

/** Whether no rule leads to a win, so that the question is how long the scene lasts. */
export const isOfLength = () => form?.can_be_won === false;

/** A skill or a saving throw as the rule book writes it. Any other name is the user's own, and stays as it is. */
export const titleOf = (name) => (Object.hasOwn(form.titles, name) ? form.titles[name] : name);

/** As one of a list's options. */
export const titled = (name) => [name, titleOf(name)];

/** The fields that a table or a tuning can turn. */
export const dials = () => form?.fields.filter(({ kind }) => !["text", "skills"].includes(kind)) ?? [];

/** Resolves once the form is that of the file as it stands. */
export function refreshForm() {
  const { file } = state;
  if (asking?.file === file) return asking.outcome;
  asking?.abort();
  asking = null;
  if (isFresh()) drawn = { scene: sceneId, turn: turns };
  if (described === file || waiting.length) return;
  asking = Object.assign(new AbortController(), { file });
  return (asking.outcome = describe(file, asking.signal));
}

async function describe(file, signal) {
  const reply = await ask("form", game(), { signal });
  if (signal.aborted) return;
  asking = null;
  if (reply.again) return; // the main answer says so, and offers to try again
  if (waiting.length) return; // the form on the screen already holds those changes
  const answer = reply.answer?.missing ? null : reply.answer;
  if (drawn.scene !== sceneId) form = null;
  [described, form, unreadable] = [file, answer ?? form, answer ? null : reply.answer ?? reply];
  drawn = { scene: sceneId, turn: turns };
  if (answer && file === state.file) label({ game: form.game, ...(form.title && { title: form.title }) });
  redraw();
}

/** What was typed, as the file is to hold it. Nothing stands for the default. */
export function valueOf(text) {
  if (/^\s*[-+]?\d{1,15}\s*$/.test(text)) return Number(text);
  return text === "true" || text === "false" ? text === "true" : text.trim() ? text : null;
}

/**
 * Makes changes to the file, after any that are on their way. Resolves to whether they were made.
 * - `field` names the field that is being typed in, if one is.
 * - A change that `reshapes` the form moves or removes a part of it.
 * - One that was worked out for a certain file, its `basis`, is dropped if the file is another by then.
 * - What was `done` is told with an offer to undo it. A refusal goes to `refused`, and by default to the notes.
 */
export function edit(changes, options = {}) {
  return new Promise((resolve) => {
    const { field, reshapes } = options;
    const overtakes = field && changes.length === 1 && waiting.length > 1 && waiting.at(-1).field === field;
    if (overtakes) waiting.pop().resolve(false);
    if (reshapes) drawn.turn = null;
    if (waiting.push({ ...options, changes, resolve, turn: turns }) === 1) working = work();
    markBusy();
  });
}

/** A form whose parts may stand elsewhere than in the file must take no click. */
export function markBusy() {
  document.body.classList.toggle("editing", isEditing());
  document.body.classList.toggle("out-of-place", !isFresh() && drawn.turn !== turns);
}

async function work() {
  while (waiting.length) {
    const { file } = state;
    const { changes, field, basis = file, done, refused = (text) => note({ text, wrong: true }), resolve, turn } = waiting[0];
    const { answer, error } = await (turn === turns && basis === file ? ask("edit", { ...game(), changes }) : {});
    if (turn === turns && file !== state.file) continue; // it was typed in meanwhile
    waiting.shift();
    const isLast = !waiting.length;
    if (turn === turns && answer) {
      change({ file: answer.file }, field);
      const told = [...answer.notes, ...answer.refusals.map((text) => ({ text, wrong: true }))];
      if (done && answer.file !== file) told.push({ text: done, offer: ["Undo", undo] });
      if (told.length) note(...told);
    } else if (error) (described = null), refused(error);
    resolve(Boolean(answer));
    if (isLast) return redraw();
  }
}

const valuesOf = (settings) => Object.entries(settings).map(([name, text]) => [name, valueOf(text)]);

/** `settings` are texts by name. */
export const set = (settings, field = null) => edit(valuesOf(settings).map(([name, value]) => ({ set: name, value })), { field });

/** Uses the settings that a card, a cell or a point stands for. They hold only for the file that `panel` was drawn for. */
export const adopt = (panel, settings) =>
  edit([{ adopt: Object.fromEntries(valuesOf(settings)) }], { basis: panel.drawnFor, done: "The scene now has these settings." });
