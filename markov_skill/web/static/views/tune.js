// Tuning: the settings, out of those that may change, that give all that she wants at once.

import { button, hint, menu, once, remark, remover, textField, warning } from "../controls.js";
import { $, fill, h, words } from "../dom.js";
import { adopt, dials, form, isOfLength } from "../form.js";
import { Panel } from "../panel.js";
import { change, game, state } from "../state.js";

/** Each of the state's `want`, `vary` and `across` is `name=low..high`, where either end may be empty. */
const PARTS = /^([^=]*)=?(.*?)(?:\.\.(.*))?$/;
const partsOf = (item) => PARTS.exec(item).slice(1).map((part) => part ?? "");
const usualWant = () => (isOfLength() ? "rounds=4..6" : "win=70%..80%");

const among = (items, names) => items.filter((item) => names.includes(partsOf(item)[0]));
const dialNames = () => dials().map(({ name }) => name);
const orElse = (items, usual) => (items.length ? items : usual);
const lists = {
  want: () => orElse(among(state.want, form?.figures ?? []), [usualWant()]),
  vary: () => orElse(among(state.vary, dialNames()), form?.dials ?? []),
  across: () => among(state.across, dialNames()),
};

/** A dial whose range is not filled in takes its usual values, and a want that has none is left out. */
function body() {
  const ranged = (item) => (partsOf(item).every(Boolean) ? item : partsOf(item)[0]);
  const wish = ([name, low, high]) => (low && high ? `${name}=${low}..${high}` : low ? `${name}=at least ${low}` : `${name}=at most ${high}`);
  const want = lists.want().map(partsOf).filter(([, low, high]) => low || high).map(wish);
  return { ...game(), want: orElse(want, [usualWant()]), vary: lists.vary().map(ranged), across: lists.across().map(ranged) };
}

function draw({ headline, met, header: titles, rows, notes, warnings }) {
  const line = ({ settings, cells, meets }) => {
    const label = `Use ${Object.keys(settings).map((name, place) => `${words(name)} ${cells[place]}`).join(", ")}`;
    const use = button({ "aria-label": label, onclick: once(() => adopt(results, settings)) }, meets ? "✓ Use" : "Use anyway");
    return h("tr", { title: cells.at(-1) }, cells.slice(0, -1).map((text) => h("td", {}, text)), h("td", {}, use));
  };
  const header = h("tr", {}, titles.map((title) => (title ? h("th", { scope: "col" }, words(title)) : h("td"))));
  return [
    met ? h("p", {}, headline) : warning(headline),
    h("div", { class: "scroll" }, h("table", { class: "results" }, header, rows.map(line))),
    notes.map((each) => hint(each)),
    warnings.map(remark),
  ];
}

const results = new Panel($("tuned"), "tune", { body, draw });

function group(list, legend, adding, names, fewest) {
  const items = lists[list]();
  const store = (now, field) => change({ [list]: now }, field);
  const row = (item, place) => {
    const [name, ...ends] = partsOf(item);
    const end = (side, label) => textField({ value: ends[side], size: 5, "aria-label": `${words(name)} ${label}`, placeholder: list === "want" ? "any" : "usual" }, (text) => {
      const now = lists[list]();
      store(now.with(place, `${name}=${partsOf(now[place]).slice(1).with(side, text.trim()).join("..")}`), `${list} ${place} ${side}`);
    });
    const hasRange = list === "want" || dials().find((dial) => dial.name === name).kind === "whole";
    return h(
      "p", { class: "range", "data-key": name },
      h("b", {}, words(name)),
      hasRange ? h("span", {}, end(0, "from"), " to ", end(1, "to")) : h("span", { class: "hint" }, "every choice"),
      remover(`Remove ${words(name)}`, () => store(items.toSpliced(place, 1)), items.length <= fewest),
    );
  };
  const unused = names.filter((name) => !among(items, [name]).length).map((name) => [name, words(name)]);
  const add = menu(adding, unused, (name) => store([...items, name]));
  return h("fieldset", { class: "group" }, h("legend", {}, legend), items.map(row), add);
}

export const tune = {
  hasSettings: true,
  queues: () => (form ? [[results]] : []),
  showForm() {
    fill(
      $("wishes"),
      group("want", "I want", "Add a wish", form.figures, 1),
      group("vary", "By changing", "Add a setting", dialNames(), 1),
      group("across", "It must hold for every", "Add a setting", dialNames(), 0),
    );
  },
};
