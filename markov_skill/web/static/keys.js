// A table of the file as fields, with a menu of the keys that it may still take. Python says which those are.

import { button, entry, hint, icon, menu, once, remover, select, stepper, textField } from "./controls.js";
import { h, sentence } from "./dom.js";
import { edit, titled, titleOf, valueOf } from "./form.js";

const YES_OR_NO = { true: "yes", false: "no" };
/** The fold that has just been added, and is to be drawn open. */
let opening = null;
/** The keys that have just been added. What one holds is only a guess, which her first choice replaces. */
const guessed = new Set();

const keyOf = (path) => path.join(" ");
/** For the element that shows this part of the file. */
export const at = (path) => ({ "data-path": JSON.stringify(path) });
export const put = (path, value, options = {}) => edit([{ put: path, value }], options);

/** A number that is half typed, or a field that is emptied on the way to another value, changes nothing yet. */
export const whenWhole = (type) => (text) => /^\s*[-+]?\s*$/.test(text) || type(valueOf(text));

/** A name that none of these tables has. */
export function freeName(noun, tables, number = tables.length + 1) {
  const name = `${noun} ${number}`;
  return tables.some((table) => table.name === name) ? freeName(noun, tables, number + 1) : name;
}

/** The name of a table in a list. It is changed in place, since the next change may have to name it before the form follows. */
export function nameField(table, label) {
  const rename = (value) => {
    const before = table.name;
    table.name = value;
    edit([{ rename: table.path, value }], { field: keyOf(table.path) }).then((isMade) => isMade || table.name !== value || (table.name = before));
  };
  return textField({ class: "name", value: table.name ?? "", "aria-label": `Name of ${label}`, autocapitalize: "sentences" }, rename);
}

/** The buttons that move a table within its list, if `isOrdered`, and remove it. */
export function tableTools(table, place, count, label, { isOrdered = true, fewest = 0 } = {}) {
  const list = Number.isInteger(table.path.at(-1)) ? table.path.slice(0, -1) : table.path;
  const move = (by) => once(() => edit([{ move: list, name: table.name, from: place, to: place + by }], { reshapes: true }));
  const remove = () => edit([{ remove: list, name: table.name, from: place }], { reshapes: true, done: `Removed ${table.name ? `“${table.name}”` : label}.` });
  return h(
    "span", { class: "tools" },
    isOrdered && [icon("↑", `Move ${label} up`, move(-1), place === 0), icon("↓", `Move ${label} down`, move(1), place === count - 1)],
    remover(`Remove ${label}`, remove, count <= fewest),
  );
}

function single({ kind, value, options, low, high, suggestions, key, meaning }, path, label) {
  const field = keyOf(path);
  const attributes = { value, "aria-label": label };
  const type = whenWhole((typed) => put(path, typed, { field }));
  if (kind === "choice") return select(attributes, options.map((each) => [each, YES_OR_NO[each] ?? each]), (text) => put(path, valueOf(text)));
  if (kind === "whole") return stepper(attributes, { label, low, high }, type);
  if (key === "text") return h("textarea", { ...attributes, rows: 2, placeholder: sentence(meaning), oninput: ({ target }) => put(path, target.value, { field }) });
  if (!suggestions) return textField({ ...attributes, size: 8 }, kind === "text" ? (text) => put(path, text, { field }) : type);
  const chip = (text) => button({ "aria-pressed": `${text === value}`, onclick: () => put(path, valueOf(text)) }, text);
  return [textField({ ...attributes, size: 8 }, type), h("div", { class: "chips" }, suggestions.map(chip))];
}

function chips(field, label) {
  // The field is changed in place, so that a second click need not wait for the form that follows the first.
  const toggle = (name) => {
    const chosen = guessed.delete(keyOf(field.path)) && field.value.length === 1 ? [] : field.value;
    field.value = chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name];
    put(field.path, field.value.length ? field.value : null);
  };
  const chip = (name) => button({ "data-key": name, "aria-pressed": `${field.value.includes(name)}`, onclick: () => toggle(name) }, titleOf(name));
  return h("div", { class: "chips", role: "group", "aria-label": label }, [...new Set([...field.options, ...field.value])].map(chip));
}

/** Amounts under her own names, or under names from a list. */
function amounts({ rows, options, path, new: first }, label) {
  const rename = (row, name) => edit([{ put: [...path, name], value: valueOf(row.value) }, { put: [...path, row.name], value: null }], { reshapes: true });
  const unused = options.filter((name) => !rows.some((row) => row.name === name));
  const naming = (row) => {
    const attributes = { value: row.name, "aria-label": `${label}: which` };
    if (options.length) return select(attributes, [row.name, ...unused].map(titled), (name) => rename(row, name));
    const onchange = ({ target: { value } }) => value.trim() && !rows.some(({ name }) => name === value.trim()) && rename(row, value.trim());
    return textField({ ...attributes, size: 7, onchange });
  };
  const line = (row) => h(
    "p", { class: "amount", "data-key": row.name }, naming(row), single(row, [...path, row.name], `${label}: ${row.name}`),
    rows.length > 1 && remover(`Remove ${row.name}`, () => put([...path, row.name], null, { reshapes: true })),
  );
  const add = (name) => rows.some((row) => row.name === name) || put([...path, name], first);
  const another = options.length
    ? unused.length > 0 && menu("Another", unused.map(titled), add, { class: "quiet" })
    : entry({ "aria-label": `${label}: another`, placeholder: "another", size: 7 }, "Add", add);
  return h("div", { class: "amounts" }, rows.map(line), another);
}

/** What happens, as one row or as several to roll on. `told` is the whole in a sentence. */
function consequences(field, where, told) {
  const isOpening = opening === keyOf(field.path);
  if (isOpening) opening = null;
  return h(
    "details", { class: "consequences", "data-key": field.key, ...at(field.path), open: isOpening },
    h("summary", {}, h("b", {}, `${field.label}. `), told),
    consequenceRows(field, `${field.label.toLowerCase()} ${where}`),
  );
}

export function consequenceRows({ rows, path, new: first }, where) {
  const row = (table, place) => {
    const label = rows.length > 1 ? `row ${place + 1} ${where}` : `what happens ${where}`;
    return h(
      "div", { class: "entry-card", ...at(table.path) },
      h("div", { class: "head" }, hint(rows.length > 1 ? `${place + 1} on a d${rows.length}` : "What happens"), tableTools(table, place, rows.length, label, { isOrdered: false })),
      fieldsOf(table, label), offersOf(table, label),
    );
  };
  return [rows.map(row), button({ class: "link", onclick: once(() => edit([{ add: path, value: first }])) }, "Add another, and roll for which")];
}

export function fieldsOf(table, where) {
  return table.fields.map((field) => {
    if (field.kind === "tables") return consequences(field, `at ${where}`, table.told?.[field.key]);
    const label = `${field.label}, ${where}`;
    const control = field.kind === "names" ? chips(field, label) : field.kind === "named" ? amounts(field, label) : single(field, field.path, label);
    const remove = () => put(field.path, null, { reshapes: true, done: `Removed “${field.label}”.` });
    return h(
      "div", { class: "keyed", "data-key": field.key, ...at(field.path) },
      h("span", {}, h("b", {}, field.label), h("small", {}, sentence(field.meaning))),
      h("div", {}, control),
      field.needed ? h("span") : remover(`Remove ${label}`, remove),
    );
  });
}

/** `more` are further offers, each a label and what it does. */
export function offersOf({ offers }, where, more = []) {
  const take = ({ changes }) => {
    opening = keyOf(changes.at(-1).put);
    guessed.add(opening);
    edit(changes);
  };
  const all = [...offers.map((offer) => [offer.label, () => take(offer)]), ...more];
  const choose = (chosen) => all.find(([label]) => label === chosen)[1]();
  return all.length > 0 && menu("Add more", all.map(([label]) => [label, label]), choose, { class: "quiet", "aria-label": `Add to ${where}` });
}
