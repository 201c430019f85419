// Opening a scene: from a link, the shelf, a starter, a shipped game or a file. The one that is left stays on the shelf.

import { extrasIn, hashOf, stateIn, unpacked } from "./address.js";
import { settled, valueOf } from "./form.js";
import { allKept, keep, kept } from "./shelf.js";
import { label, newId, note, releaseAddress, sceneId, shelve, state, turnTo } from "./state.js";
import { ask } from "./transport.js";

/** The game whose starter a newcomer lands on. */
const FIRST_GAME = "5e";
let latest = 0;

const CUT_LINK = "That link is cut short or damaged. Ask for it again, or for the scene as a file.";

/** The name on the shelf of a scene that is this one, or else a new name. */
function idFor({ file, moves = null }) {
  const isIt = (other) => other.file === file && (!moves || `${moves}` === `${other.moves}`);
  return allKept("scene").find(({ hash }) => isIt(stateIn(hash)))?.id ?? newId();
}

/** Opens what the address holds. An empty one goes on where she was. */
export async function openAddress() {
  releaseAddress();
  const [turn, last, known] = [++latest, kept("page", "last"), history.state?.sceneId];
  const given = history.state?.hash ?? (await unpacked(location.hash));
  const isEmpty = !given || given.length < 2;
  const damage = given === null ? [{ text: CUT_LINK, wrong: true }] : [];
  if (isEmpty && last) return turnTo(stateIn((kept("scene", last.sceneId) ?? last).hash), last.sceneId, { inPlace: true, told: damage });
  const hash = isEmpty ? `#challenge=${FIRST_GAME}&view=scene` : given;
  const [linked, extras] = [stateIn(hash), extrasIn(hash)];
  const { whole, told, isHers } = extras ? await joined(linked, extras) : { whole: linked, told: [], isHers: !known };
  if (turn !== latest) return;
  turnTo(whole, known ?? idFor(whole), { inPlace: true, told: [...damage, ...told] });
  if (isHers && !kept("scene", sceneId)) shelve();
}

/** One file for all that a link holds, and a game for its tracker's clicks. */
async function joined(linked, { challenge, play, party, rules, settings, clicks }) {
  const told = [];
  if (challenge && linked.file) {
    keep("scene", idFor({ file: linked.file }), { file: linked.file, hash: hashOf({ ...stateIn(""), file: linked.file }) });
    told.push("This link also holds a file that it does not use. That is now among your scenes.");
  }
  const changes = [
    ...(play ? [{ put: ["play"], value: play, optional: "the best play" }] : []),
    ...(party ? [{ party, optional: `the party “${party.slice(0, 200)}”` }] : []),
    ...rules.map((rule) => ({ rule, on: true, optional: `the house rule ${rule}` })),
    ...settings.map(([name, text]) => ({ set: name, value: valueOf(text), optional: `${text} for the setting ${name}` })),
  ];
  const made = await ask("edit", { ...(challenge ? { challenge } : { file: linked.file || "# empty" }), changes });
  if (made.error) {
    told.push(made.error, ...changes.map(({ optional }) => `Set aside: ${optional}.`));
    const file = challenge ? `format = 1\nextends = ${JSON.stringify(challenge)}\n` : linked.file;
    return { whole: { ...linked, file }, told, isHers: !challenge };
  }
  const whole = { ...linked, file: made.answer.file };
  told.push(...made.answer.notes);
  if (clicks.length) {
    const { answer, error } = await ask("play", { file: whole.file, clicks });
    whole.moves = answer?.moves ?? [];
    told.push(...(answer?.notices ?? [`The link's moves were set aside. ${error}`]));
  }
  return { whole, told, isHers: !challenge || changes.length + clicks.length > 0 };
}

/** Waits until the scene that is left has all its changes. Resolves to a test of whether no other has been asked for since. */
async function leave() {
  const turn = ++latest;
  await settled();
  return () => turn === latest;
}

export async function openKept({ id }, view) {
  const isWanted = await leave();
  const scene = kept("scene", id);
  if (isWanted() && scene) turnTo({ ...stateIn(scene.hash), view }, id);
}

/** A new scene from a starter's `file` or a shipped `challenge`. Her kind of play and house rules come along, and so may her party. */
export async function openNew(source, view, { withParty = true } = {}) {
  const isWanted = await leave();
  const { answer, error } = await ask("edit", { ...source, changes: [{ carry: state.file, aside: state.aside, with_party: withParty }] });
  if (!isWanted()) return;
  if (error) return note({ text: error, wrong: true });
  const earlier = source.challenge && allKept("scene").find(({ game }) => game === source.challenge);
  const offer = earlier && [`Open “${earlier.title || "Untitled"}”`, () => openKept(earlier, view)];
  const told = [...answer.notes];
  if (answer.carried) told.push({ text: answer.carried, offer: ["Use the sample party", () => openNew(source, view, { withParty: false })] });
  if (offer) told.push({ text: "This is a new scene. Your last one in this game is kept.", offer });
  turnTo({ ...stateIn(""), file: answer.file, aside: answer.aside, view }, newId(), { told });
}

/** A challenge file from her disk. One that is on the shelf already keeps its game in play. */
export async function openText({ name, text }) {
  await leave();
  const id = idFor({ file: text });
  const scene = kept("scene", id);
  turnTo({ ...stateIn(scene?.hash ?? ""), file: text, view: state.view === "editor" ? "editor" : "scene" }, id);
  if (scene) return;
  label({ title: name.replace(/\.\w+$/, "") });
  shelve();
}
