// A turn at the table, put together by taps: who, which skill, the switches, and the total. It becomes one line.

import { button, entry, menu, once, textField } from "../controls.js";
import { h } from "../dom.js";

const EDGES = ["Advantage", "Disadvantage"];
const BONUSES = ["+2", "-2"];
const blank = (who = null) => ({ who, deed: null, other: "", dc: "", switches: [], help: null });
let draft = blank();

export const forgetDraft = () => (draft = blank());

const ruling = () => [...draft.switches, draft.dc && `dc ${draft.dc}`];
const lineOf = (...words) => words.flat().filter(Boolean).join(" ");

/** The line under which the buttons' chances are to be worked out. Empty while nothing is ruled. */
export const considered = () => (lineOf(ruling()) ? lineOf(draft.who, draft.other, ruling()) : "");

/** `table` has `make(...moves)`, `undo()`, and `refresh()` for when the draft has changed. */
export function turnForm({ turns, obstacle, moves }, table) {
  const actor = actorIn(turns);
  const checks = actor.deeds.filter(({ chance }) => chance);
  const deed = draft.deed ?? (checks.length === 1 ? checks[0].words : null);
  const set = (changes) => {
    draft = { ...draft, who: actor.words, ...changes };
    table.refresh();
  };
  const say = (result, ...more) => table.make(lineOf(actor.words, deed, ruling(), result), ...more);
  const settle = (verdict) => once(() => table.make(lineOf(actor.words, draft.deed, verdict)));
  const enter = (typed) => say(/^[-+]?\d+$/.test(typed) ? `total ${typed}` : typed);
  const hasDieToAdd = checks.some(({ words, modifiers, dcs }) => words === deed && modifiers.length + dcs.length > 2);
  // A bonus of 0 makes even a bare name a whole line, which declines what it does not mention.
  const rollForHim = () => say(lineOf(deed, ruling()) ? "" : "+0", "roll", ...(hasDieToAdd ? ["roll"] : []));
  const total = { "aria-label": `${actor.name}'s total`, placeholder: "Total", inputmode: "numeric", enterkeyhint: "go" };
  return [
    h("div", { class: "chips who", role: "group", "aria-label": "Who acts", "data-key": "who" }, turns.map(({ name, words }) => pressed(words === actor.words, () => set(blank(words)), name))),
    deeds(actor, deed, set, table),
    h("div", { class: "chips switches", role: "group", "aria-label": "For this roll", "data-key": "switches" }, help(actor, turns, moves, table), switches(actor, set)),
    h(
      "div", { class: "thumb", "data-key": "thumb" },
      h("div", { class: "dice" }, entry(total, "Enter", enter), button({ onclick: once(rollForHim) }, "Roll for me")),
      h(
        "div", { class: "verdicts" },
        button({ class: "to-win", onclick: settle("success") }, "It just works"),
        button({ class: "to-loss", onclick: settle("failure") }, "It fails"),
        obstacle && button({ onclick: once(() => table.make("clear")) }, "Clear this obstacle"),
      ),
    ),
  ];
}

/** He who has been tapped, or else he who usually acts. */
export const actorIn = (turns) => turns.find(({ words }) => words === draft.who) ?? turns.find(({ is_next }) => is_next) ?? turns[0];

const pressed = (isOn, onclick, ...children) => button({ "aria-pressed": `${isOn}`, onclick }, ...children);

function deeds(actor, chosen, set, table) {
  const one = ({ words, text, figures, chance }) => chance
    ? pressed(words === chosen, () => set({ deed: words }), h("b", {}, text), h("small", {}, `${figures} · ${chance.text}`))
    : button({ onclick: once(() => table.make(lineOf(actor.words, words, draft.switches.filter((each) => actor.offers.includes(each))))) }, h("b", {}, text), h("small", {}, "no roll"));
  const allow = (skill) => {
    set({ other: skill, deed: skill });
    document.querySelector(".switches input").focus();
  };
  const isAwaited = draft.other && !actor.deeds.some(({ text }) => text === draft.other);
  const ways = [...new Set(actor.deeds.map(({ way }) => way))].sort((one, other) => !one - !other);
  return h(
    "div", { class: "deeds", role: "group", "aria-label": "What he does", "data-key": "deeds" },
    ways.map((way) => [way && h("h3", {}, way), actor.deeds.filter((deed) => deed.way === way).map(one)]),
    isAwaited && pressed(chosen === draft.other, () => allow(draft.other), h("b", {}, draft.other), h("small", {}, "give it a DC")),
    actor.other_skills.length > 0 && menu("Another skill", actor.other_skills.map((skill) => [skill, skill]), allow),
  );
}

function switches(actor, set) {
  const flip = (word) => set({ switches: draft.switches.includes(word) ? draft.switches.filter((each) => each !== word) : [...draft.switches, word] });
  const dc = textField({ "aria-label": "DC for this roll", placeholder: "DC", inputmode: "numeric", value: draft.dc }, (typed) => set({ dc: typed.trim() }));
  return [[...actor.offers, ...EDGES, ...BONUSES].map((word) => pressed(draft.switches.includes(word), () => flip(word), word.replace(/^-/, "−"))), dc];
}

/** Help is the helper's own turn, so its switch makes that move at once, and takes it back if it was the last. */
function help(actor, turns, moves, table) {
  const keeping = (act) => once(() => act({ ...draft, who: actor.words }));
  if (draft.help && draft.help.move === moves.at(-1)) {
    return pressed(true, keeping((kept) => (table.undo(), (draft = { ...kept, help: null }), table.refresh())), draft.help.text);
  }
  const offered = turns.filter((each) => each !== actor).flatMap(({ name, words, deeds }) => {
    const deed = deeds.find(({ helps, chance }) => helps && !chance);
    return deed ? [{ move: lineOf(words, deed.words), text: `${deed.text} from ${name}` }] : [];
  });
  const take = (move) => keeping(async (kept) => {
    await table.make(move);
    draft = { ...kept, help: offered.find((each) => each.move === move) };
    table.refresh();
  })();
  return offered.length > 0 && menu("Helped by", offered.map(({ move, text }) => [move, text]), take);
}
