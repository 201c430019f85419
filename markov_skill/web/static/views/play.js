// Play at the table. The rules ask for each roll and choice; this shows what they ask, and sends back the answer.

import { button, entry, fold, hint, icon, link, mistake, warning } from "../controls.js";
import { $, h, words } from "../dom.js";
import { Panel } from "../panel.js";
import { change, game, state, turns } from "../state.js";
import { ask } from "../transport.js";

const MOST_PIPS = 10;
const body = () => ({ file: state.began || game().file, began_in: state.began_in, move: state.moves });
const explain = ({ error }) => state.moves.length > 0 && mistake(error, link("Start again", () => rewind(0)));
const board = new Panel($("board"), "play", { body, draw, explain });
const canBeWon = () => board.answer?.can_be_won !== false;
/** The moves that are on their way, and the latest that was refused, with the game that it was refused in. */
const waiting = [];
let refusal = {};

/** Tries a move after any that are on their way. The game changes only if the rules take it. */
async function make(move) {
  if (waiting.push(move) > 1) return;
  board.redraw();
  while (waiting.length) {
    const [asked, turn] = [body(), turns];
    const reply = await ask("play", { ...asked, move: [...asked.move, waiting[0]] });
    const isCurrent = turn === turns && JSON.stringify(asked) === JSON.stringify(body());
    waiting.splice(0, isCurrent && reply.answer ? 1 : Infinity);
    refusal = { error: reply.error, game: JSON.stringify(asked) };
    if (isCurrent && reply.answer) {
      board.expect({ ...asked, move: reply.answer.moves }, reply);
      change({ moves: reply.answer.moves });
    }
  }
  board.redraw();
}

const rewind = (count) => change({ moves: state.moves.slice(0, count) });

/** An answer to the prompt on the screen, which a second tap must not give to the next one. */
function answering(move, attributes, ...children) {
  const isAnswered = waiting.some((each) => !each.includes("="));
  return button({ ...attributes, "aria-disabled": isAnswered && "true", onclick: () => isAnswered || make(move) }, ...children);
}

function gauge({ label, value, kind, size, ending, text }) {
  const pips = () => Array.from({ length: size }, (_, place) => h("i", { class: place < value && "full" }));
  const bar = () => h("i", { style: `width:${Math.max(0, Math.min(100, (100 * value) / size))}%` });
  return h(
    "div", { class: `gauge to-${ending === "win" ? "win" : ending ? "loss" : "none"}`, role: "img", "aria-label": text },
    h("span", {}, `${words(label)} `, h("b", {}, kind === "track" ? `${value} of ${size}` : kind === "pool" ? `${Math.max(0, value)} left` : value)),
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
  const typed = dice && entry(
    { "aria-label": `What the ${dice} showed`, placeholder: `${dice} showed`, inputmode: /^d\d+$/.test(dice) ? "numeric" : "text", enterkeyhint: "go" }, "Enter", make,
  );
  return [
    h("h2", { id: "prompt", "aria-live": "polite" }, text),
    kind === "roll" && h("div", { class: "dice", "data-key": "dice" }, typed, answering("roll", {}, "Roll for me")),
    h("div", { class: "options", "data-key": "options" }, answers.map(option)),
  ];
}

function corrections({ gauges, remarks, turns }) {
  const count = ({ name, value }) => h("label", { class: "field", "data-key": name }, words(name), h("input", {
    type: "number", value: `${value}`, onchange: ({ target }) => target.value && make(`${name}=${target.value}`),
  }));
  const turn = ({ move, name, now }) => button({ "aria-pressed": `${now}`, onclick: () => make(move) }, name);
  return fold(
    "Correct a count, or pass the turn",
    [...gauges, ...remarks].map(count),
    turns.length > 0 && h("div", { class: "chips", role: "group", "aria-label": "Whose turn it is" }, turns.map(turn), answering("skip", {}, "Skip this turn")),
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
  const { win, when, ending, prompt, gauges, remarks, costs, log, notices } = now;
  const last = log.at(-1);
  const inForce = [...remarks.map(({ text }) => text), ...costs.filter(({ value }) => value).map(({ label, value }) => `${words(label)}: ${value}.`)];
  const table = h(
    "section", { class: "card table" },
    h(
      "div", { class: "standing" },
      canBeWon() && h("p", { class: "big" }, h("strong", { id: "now" }, win.text), h("span", {}, "to win now")),
      h("div", { class: "gauges" }, gauges.map(gauge)),
    ),
    h("div", { class: "title", "data-key": "when" }, hint(when, inForce.length > 0 && ` · ${inForce.join(" ")}`), button({ disabled: !state.moves.length, onclick: () => rewind(state.moves.length - 1) }, "↶ Undo")),
    last && h("p", { class: "last", "data-key": "last" }, `${last.text} ${last.effects}`),
    h("div", { "data-key": "refusal" }, refusal.game === JSON.stringify(body()) && mistake(refusal.error)),
    ending ? h("p", { class: `over ${ending.name === "win" ? "to-win" : "to-loss"}`, "data-key": "over" }, ending.text) : [promptFor(prompt), corrections(now)],
    notices.map((each) => warning(each)),
    state.began && warning("The scene has changed since. This game keeps the settings that it began with."),
    state.moves.length > 0 && h("p", { class: "again", "data-key": "again" }, link("Start again", () => rewind(0))),
  );
  return [table, story(log)];
}

export const play = { standsAlone: true, queues: () => [[board]], show: () => board.redraw(), undo: (redo) => redo || rewind(state.moves.length - 1) };
