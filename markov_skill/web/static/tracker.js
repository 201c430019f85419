// The tracker for the table. Each click is a move in the address; the server plays them through.

import { $, button, h, words } from "./dom.js";
import { Panel } from "./panel.js";
import { change, game, state } from "./state.js";

const MOST_PIPS = 16;
const body = () => ({ ...game(), moves: state.move });
const board = new Panel($("board"), "board", { body, draw: drawBoard });
const advice = new Panel($("advice"), "advise", { body, draw: drawAdvice });
const make = (move) => change({ move: [...state.move, move] });
const endingText = (name) => ({ win: "The party wins.", loss: "The party loses." })[name] ?? `It ends: ${name}.`;

function corrector({ name, kind, value }, over) {
  const shared = { "data-key": `at ${name}`, "aria-label": words(name), disabled: over };
  if (kind === "flag") {
    return h("input", { ...shared, type: "checkbox", checked: value > 0, onchange: (event) => make(`${name}=${event.target.checked}`) });
  }
  return h("input", { ...shared, type: "number", value, onchange: (event) => make(`${name}=${event.target.value || 0}`) });
}

function gauge(variable, over) {
  const { name, kind, value, size, ending } = variable;
  if (kind === "count") return h("div", { class: "gauge" }, h("span", {}, words(name)), corrector(variable, over));
  const pips = () => Array.from({ length: size }, (_, place) => h("i", { class: place < value && "full" }));
  const shown = size <= MOST_PIPS ? pips() : h("b", { style: `width:${Math.max(0, Math.min(100, (100 * value) / size))}%` });
  return h(
    "div", { class: `gauge to-${ending === "win" ? "win" : "loss"}` },
    h("span", {}, words(name)),
    h("span", {}, corrector(variable, over), kind === "track" ? ` of ${size}` : " left"),
    h("div", { class: size <= MOST_PIPS ? "pips" : "meter", "aria-hidden": "true" }, shown),
  );
}

function moveButton({ move, name, amount }) {
  const input = amount && h("input", { type: "number", min: 0, value: 1, "data-key": `by ${move}` });
  const onclick = () => make(input ? `${move}:${input.value}` : move);
  return h(
    "div", {},
    button({ class: `move ${move}`, "data-key": move, onclick }, move === "success" ? "✓ Success" : "✗ Failure"),
    input && h("label", { class: "hint" }, "counts for ", input),
  );
}

function drawBoard({ variables, buttons, party, turn, round, ending, skipped }) {
  const gauges = variables.filter((variable) => "size" in variable || buttons.some(({ name }) => name === variable.name));
  const others = variables.filter((variable) => !gauges.includes(variable));
  const character = (name, place) => button(
    { "data-key": `turn ${place}`, "aria-pressed": `${place === turn}`, onclick: () => make(`turn=${place + 1}`) }, name,
  );
  const controls = [
    h("p", { class: "hint" }, `Round ${round}. Whose turn is it?`),
    h("div", { class: "turns" }, party.map(character)),
    skipped && h("p", { class: "warning" }, "The rules call for more rolls between turns. Make them, and correct the numbers above."),
    h("div", { class: "moves" }, buttons.map(moveButton)),
    button({ class: "pass", "data-key": "pass", onclick: () => make("pass") }, "Nothing counted: next turn"),
    others.length > 0 && h(
      "details", { class: "fold", "data-key": "others" },
      h("summary", {}, "Bonuses and the rest, to set by hand"),
      others.map((variable) => h("label", { class: "field" }, words(variable.name), corrector(variable, false))),
    ),
  ];
  return [gauges.map((variable) => gauge(variable, Boolean(ending))), ending ? h("p", { class: "over" }, endingText(ending)) : controls];
}

function drawAdvice({ ending, win, checks, options }) {
  if (ending) return h("p", { class: "hint" }, "The challenge is over.");
  const option = ({ choices, win, points, best, typical }) => h(
    "li", { class: best && "best" },
    h("span", {}, choices.map(([question, reply]) => h("div", {}, `${question} `, h("b", {}, reply))), h("small", {}, [best ? "★ best" : `${points} points`, typical && "the usual habit"].filter(Boolean).join(" · "))),
    h("b", {}, win.text),
  );
  const length = checks === "infinite" ? "It may never end" : `About ${checks} checks to come`;
  return [
    h("p", { class: "big" }, h("strong", { id: "now" }, win.text), h("span", {}, "to win now")),
    h("p", { class: "hint" }, `${length}, with ${state.play} play.`),
    h("h3", {}, "The best move"),
    options.length ? h("ol", { class: "options" }, options.map(option)) : h("p", {}, "There is nothing to choose: roll."),
  ];
}

$("undo").onclick = () => change({ move: state.move.slice(0, -1) });
$("restart").onclick = () => change({ move: [] });

export const tracker = {
  prompt: true,
  queues: () => [[board, advice]],
  show() {
    $("undo").disabled = $("restart").disabled = !state.move.length;
  },
};
