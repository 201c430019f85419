// Play at the table: the board, the turn or the prompt that is next, and the story so far. The rules answer each move.

import { button, entry, fold, hint, icon, link, menu, mistake, once, warning } from "../controls.js";
import { $, h, sentence } from "../dom.js";
import { Panel } from "../panel.js";
import { change, game, sceneId, state, turns } from "../state.js";
import { ask } from "../transport.js";
import { actorIn, considered, forgetDraft, turnForm } from "./turn.js";

const MOST_PIPS = 10;
/** The moves of a game from an earlier release are `kept` ones, which are followed as far as they fit. */
const played = (moves = state.moves) => ({
  file: state.began || game().file, began_in: state.began_in, kept: state.began_in ? moves : [], move: state.began_in ? [] : moves,
});
/** Those that the story tells. */
const followed = () => (state.began_in && board.answer ? board.answer.moves : state.moves);
const board = new Panel($("board"), "play", { body, draw, explain });
const canBeWon = () => board.answer?.can_be_won !== false;
/** The moves that are on their way, and the latest that was refused, with the game that it was refused in. */
const waiting = [];
let refusal = {};
/** The game in which the turn is being put together. */
let drafting = "";
/** The game as it was before several moves were taken back at once, until the next move. */
let abandoned = null;

function body() {
  if (drafting !== JSON.stringify(played())) beginDraft();
  return { ...played(), consider: considered() };
}

/** A game with a move that the rules refuse can go on from just before it. Only the last is not numbered. */
function explain({ error }) {
  const kept = (/^Move (\d+):/.exec(error)?.[1] ?? state.moves.length) - 1;
  const goBack = kept > 0 && [link(`Go back to move ${kept}`, () => rewind(kept)), " "];
  return state.moves.length > 0 && mistake(error, goBack, link("Start again", () => rewind(0)));
}

function beginDraft() {
  forgetDraft();
  drafting = JSON.stringify(played());
}

const isCorrection = (move) => /^[^ ]+=/.test(move);

/** Tries a move after any that are on their way. The game changes only if the rules take it. */
async function make(...moves) {
  if (!waiting.every(isCorrection) || waiting.push(...moves) > moves.length) return;
  board.redraw();
  let isTurn = false;
  while (waiting.length) {
    const [asked, turn] = [played(), turns];
    isTurn ||= !isCorrection(waiting[0]);
    const reply = await ask("play", { ...asked, move: [...asked.move, waiting[0]] });
    const isCurrent = turn === turns && JSON.stringify(asked) === JSON.stringify(played());
    waiting.splice(0, isCurrent && reply.answer ? 1 : Infinity);
    if (waiting[0] === "roll" && (reply.answer.prompt?.kind !== "roll" || reply.answer.turns.length)) waiting.shift();
    refusal = { error: reply.error, game: JSON.stringify(asked) };
    if (isCurrent && reply.answer) {
      abandoned = null;
      forgetDraft();
      board.expect({ ...played(reply.answer.moves), consider: "" }, reply);
      change({ moves: reply.answer.moves });
      beginDraft();
    }
  }
  board.redraw();
  if (isTurn || refusal.error) bringIntoView(document.querySelector(refusal.error ? "#board .error" : "#board .standing"));
}

function bringIntoView(element) {
  const top = element?.getBoundingClientRect().top ?? 0;
  if (top < 0) scrollBy(0, top - 8);
}

function rewind(count) {
  const { moves, began, began_in, file } = state;
  const left = followed().slice(0, count);
  abandoned = moves.length - count > 1 || !count ? { sceneId, left, moves, began_in, began: began || file } : null;
  change({ moves: left });
}

const canRestore = () => abandoned?.sceneId === sceneId && `${abandoned.left}` === `${state.moves}`;

/** Takes back the last move, or else the starting again. */
function undo() {
  const { moves, began, began_in } = canRestore() ? abandoned : {};
  abandoned = null;
  change(moves ? { moves, began: began === state.file ? "" : began, began_in } : { moves: followed().slice(0, -1) });
  beginDraft();
}

function refresh() {
  refusal = {};
  board.redraw();
  board.refresh();
}

/** An answer to the prompt on the screen, which a second tap must not give to the next one. */
const answering = (move, attributes, ...children) =>
  button({ ...attributes, "aria-disabled": !waiting.every(isCorrection) && "true", onclick: once(() => void make(move)) }, ...children);

function gauge({ label, value, kind, size, ending, text }) {
  const pips = () => Array.from({ length: size }, (_, place) => h("i", { class: place < value && "full" }));
  const bar = () => h("i", { style: `width:${Math.max(0, Math.min(100, (100 * value) / size))}%` });
  return h(
    "div", { class: `gauge to-${ending === "win" ? "win" : ending ? "loss" : "none"}`, role: "img", "aria-label": text },
    h("span", {}, `${sentence(label)} `, h("b", {}, kind === "track" ? `${value} of ${size}` : kind === "pool" ? `${Math.max(0, value)} left` : value)),
    size && (size <= MOST_PIPS ? h("span", { class: "pips" }, pips()) : h("span", { class: "meter" }, bar())),
  );
}

function option({ move, text, win, chance, passed, best, typical, effects }) {
  const remarks = [best && "★ best", typical && "the usual habit", chance && `${chance.text} likely`, effects];
  return answering(
    move, { class: `option ${{ true: "passed", false: "missed" }[passed] ?? ""} ${best ? "best" : ""}` },
    h("span", {}, h("b", {}, text), h("small", {}, remarks.filter(Boolean).join(" · "))),
    canBeWon() && h("span", { class: "after" }, win.text, h("small", {}, "to win")),
  );
}

function promptFor({ kind, text, dice, answers }) {
  const isCheck = answers.some(({ passed }) => passed !== undefined);
  const number = (label, placeholder, submit) =>
    entry({ "aria-label": label, placeholder, inputmode: /^d\d+$/.test(dice) ? "numeric" : "text", enterkeyhint: "go" }, "Enter", submit);
  return [
    h("h2", { id: "prompt", "aria-live": "polite" }, text),
    kind === "roll" && h(
      "div", { class: "dice", "data-key": "dice" },
      isCheck && number("The total", "Total", (typed) => make(`total ${typed}`)),
      dice && number(`What the ${dice} showed`, `${dice} showed`, (typed) => make(typed)),
      answering("roll", {}, "Roll for me"),
    ),
    h("div", { class: "options", "data-key": "options" }, answers.map(option)),
  ];
}

function obstacleCard({ name, place, text, rules }) {
  return h(
    "div", { class: "at-hand", "data-key": "obstacle" },
    h("h2", {}, name, place && h("small", {}, place)),
    text && h("p", { class: "aloud" }, text),
    rules.map((rule) => hint(rule)),
  );
}

function otherMoves({ counts, gifts, turns }) {
  const count = ({ name, label, value }) => h("label", { class: "field", "data-key": name }, label, h("input", {
    type: "number", value: `${value}`, onchange: ({ target }) => target.value && make(`${name}=${target.value}`),
  }));
  const actor = turns.length > 0 && actorIn(turns);
  return fold(
    "Give, note, skip or correct",
    h(
      "div", { class: "row" },
      gifts.length > 0 && menu("Give", gifts.map(({ move, text }) => [move, text]), make),
      actor && answering(`${actor.words} skip`, {}, `${actor.name} does nothing`),
    ),
    h("div", { class: "row" }, entry({ "aria-label": "A note for the story", placeholder: "A note" }, "Note", (typed) => make(`note ${typed}`))),
    h("div", { class: "row" }, entry({ "aria-label": "A move in words", placeholder: "Bard +5 dc 12 die 14" }, "Say", (typed) => make(typed))),
    counts.map(count),
  );
}

function story(log) {
  const first = log.filter(({ move }) => move === null).length;
  const line = ({ move, when, text, effects, win, swing }, place) => h(
    "li", {},
    h("span", {}, h("small", {}, when), `${text} ${effects}`),
    canBeWon() && h("span", { class: "after" }, win.text, h("small", {}, swing)),
    move !== null && icon("↶", `Undo back to before: ${text}`, () => rewind(place - first)),
  );
  return h("section", { class: "card story" }, h("h2", {}, "The story so far"), log.length ? h("ol", {}, log.map(line).reverse()) : hint("Each move will be told here."));
}

function draw(now) {
  const { win, when, ending, prompt, gauges, obstacle, urgent, in_force, heading_for, turns, advice, log, notices } = now;
  const last = log.at(-1);
  const error = (refusal.game === JSON.stringify(played()) && refusal.error) || now.refusal;
  const table = h(
    "section", { class: "card table" },
    h(
      "div", { class: "standing" },
      canBeWon() && h("p", { class: "big" }, h("strong", { id: "now" }, win.text), h("span", {}, "to win now")),
      h("div", { class: "gauges" }, gauges.map(gauge)),
    ),
    h(
      "div", { class: "title", "data-key": "when" },
      h("p", { class: "last" }, h("b", {}, `${when}. `), last && `${last.text} ${last.effects}`),
      button({ disabled: !state.moves.length && !canRestore(), onclick: once(undo) }, "↶ Undo"),
    ),
    obstacle && !ending && obstacleCard(obstacle),
    urgent && h("p", { class: "urgent", "data-key": "urgent" }, urgent),
    h("div", { "data-key": "refusal" }, mistake(error)),
    ending && h("div", { class: `over ${ending.name === "win" ? "to-win" : "to-loss"}`, "data-key": "over" }, h("p", {}, ending.text), ending.why && h("p", { class: "why" }, ending.why)),
    turns.length > 0 ? h("div", { class: "turn", "data-key": "turn" }, turnForm(now, { make, undo, refresh })) : prompt && promptFor(prompt),
    h("div", { class: "told", "data-key": "told" }, [in_force, heading_for, advice.join(" ")].map((text) => text && hint(text))),
    turns.length > 0 && h("div", { "data-key": "prompts" }, fold("One question at a time", promptFor(prompt))),
    !ending && h("div", { "data-key": "others" }, otherMoves(now)),
    notices.map((each) => warning(each)),
    state.began && warning("The scene has changed since. This game keeps the settings that it began with."),
    state.moves.length > 0 && h("p", { class: "again", "data-key": "again" }, link("Start again", () => rewind(0))),
  );
  return [table, story(log)];
}

export const play = { standsAlone: true, queues: () => [[board]], show: () => board.redraw(), undo: (redo) => redo || undo() };
