// The state, of which the challenge file is the main part. What is on the screen goes to the address, and to the shelf.

import { hashOf, packed, stateIn } from "./address.js";
import { keep, kept, protect } from "./shelf.js";
import { Steps } from "./steps.js";

/** Keystrokes in one field make one step, until a pause of so many milliseconds. */
const PAUSE = 1500;

export let state = stateIn("");
/** The scene's name on the shelf. */
export let sceneId = "";
/** How often the page has turned to another file. A change that was meant for an earlier one is dropped. */
export let turns = 0;
/** What has just been done or refused, until the next change. Each is a text, or `{text, wrong, offer}`. */
export let notes = [];
/** The files that Undo and Redo lead to. */
export let steps = new Steps("");
let labels = {};
/** The work that this tab last put on the shelf or took from it, by scene. */
const shelved = new Map();
let listener = () => {};
let typing = { field: null, at: 0 };
let addressTimer = 0;

export const onChange = (callback) => (listener = callback);
export const redraw = () => listener();
export const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;

/** The part of a state that would be missed if it were overwritten. */
export const workIn = ({ file, moves }) => JSON.stringify([file, moves]);

function keptWork() {
  const scene = kept("scene", sceneId);
  return scene && workIn(stateIn(scene.hash));
}

/** What every question needs to know. */
export const game = () => ({ file: state.file.trim() ? state.file : "# empty" });

export function note(...told) {
  notes = told;
  listener();
}

/** `field` names the field that is being typed in, if one is. */
export function change(changes, field = null) {
  const continues = field && field === typing.field && Date.now() - typing.at < PAUSE;
  const before = state;
  if (!continues) flushAddress();
  state = { ...state, ...changes };
  holdGame(before, changes);
  const isWork = workIn(state) !== workIn(before);
  if (isWork || state.view !== before.view) notes = [];
  // What another tab has kept under this name meanwhile stays, and this tab goes on with a copy.
  if (isWork && ![null, workIn(before), shelved.get(sceneId)].includes(keptWork())) beginCopy();
  const isInStep = continues && typing.isStep;
  if (!isInStep) steps.take(before.file, state.file);
  typing = { field, at: Date.now(), isStep: isInStep || state.file !== before.file };
  if (!continues && hashOf(state) !== hashOf(before)) writeAddress("pushState");
  if (isWork || keptWork() === workIn(state)) shelve();
  if (isWork) protect();
  remember();
}

/** To the file before the last change, or with `redo` to the one after. */
export function undo({ redo = false } = {}) {
  const file = (redo ? steps.future : steps.past).at(-1);
  if (file === undefined) return;
  if (document.activeElement?.matches("input, textarea:not(#file)")) document.activeElement.blur();
  turns++;
  change({ file });
}

function beginCopy() {
  steps = steps.copiedTo((sceneId = newId()));
}

/** Leaves the scene on the shelf as it is. The next change begins another. */
export function leaveScene() {
  flushAddress();
  beginCopy();
  [labels, typing.field] = [{}, null];
}

function holdGame(before, changes) {
  const began = before.began || before.file;
  if (!state.moves.length) Object.assign(state, { began: "", began_in: "" });
  else if (!("moves" in changes)) state.began = began === state.file ? "" : began;
}

/** The entry itself holds the state, so that Back need not wait for the address to be unpacked. */
function writeAddress(how, address = hashOf(state)) {
  history[how]({ sceneId, hash: hashOf(state) }, "", address);
}

function flushAddress() {
  if (addressTimer && history.state?.hash !== hashOf(state)) writeAddress("replaceState");
  releaseAddress();
}

/** After Back or Forward, the address is no longer this state's to write. */
export function releaseAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
}

/** Resolves to the link, which the address bar then shows too. */
export async function packAddress() {
  flushAddress();
  const hash = hashOf(state);
  const short = await packed(hash);
  if (hash === hashOf(state) && hash === history.state?.hash) writeAddress("replaceState", short);
  return new URL(short, location.href).href;
}

/** Says how the shelf is to list this scene: by its `title` and its `game`. */
export function label(known) {
  labels = known;
  if (keptWork() === workIn(state)) shelve();
}

/** As the shelf lists it, which it does also while the file cannot be read. */
export const sceneTitle = () => labels.title ?? kept("scene", sceneId)?.title ?? "";

export function shelve() {
  shelved.set(sceneId, workIn(state));
  keep("scene", sceneId, { ...kept("scene", sceneId), ...labels, file: state.file, hash: hashOf(state) });
}

function remember() {
  keep("page", "last", { sceneId, hash: hashOf(state) });
  // Browsers refuse to have their history rewritten at every keystroke.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(packAddress, 200);
  listener();
}

/** Turns to another scene, or with `inPlace` to the one that the address already stands for, as after Back. */
export function turnTo(next, id, { inPlace = false, told = [] } = {}) {
  if (!inPlace) flushAddress();
  typing = { field: null, at: 0 };
  if (document.activeElement?.matches("input, textarea")) document.activeElement.blur();
  if (id !== sceneId) [labels, steps] = [{}, new Steps(id)];
  [state, sceneId, notes, turns] = [next, id, told, turns + 1];
  writeAddress(inPlace ? "replaceState" : "pushState");
  const onShelf = keptWork();
  if (onShelf === workIn(state)) shelved.set(sceneId, onShelf);
  else if (onShelf && onShelf === shelved.get(sceneId)) {
    steps.take(stateIn(kept("scene", sceneId).hash).file, state.file);
    shelve();
  }
  remember();
}
