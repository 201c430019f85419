// The small parts that every view is made of.

import { h, sentence } from "./dom.js";

export const button = (attributes, ...children) => h("button", { type: "button", ...attributes }, ...children);
export const link = (text, onclick, attributes = {}) => button({ class: "link", onclick, ...attributes }, text);
export const icon = (sign, label, onclick, disabled = false) =>
  button({ class: "icon", "aria-label": label, title: label, onclick, disabled }, sign);

/** The × that removes something. */
export const remover = (label, remove, disabled = false) => icon("×", label, once(remove), disabled);

/** In milliseconds: two taps within this are one. */
const DOUBLE_TAP = 450;

/** A tap's handler, after which other things may slide under the finger. Until it is done, its view takes no tap. */
export function once(act) {
  return async (event) => {
    const classes = document.querySelector("[role=tabpanel]:not([hidden])").classList;
    classes.add("tapped");
    await Promise.allSettled([act(event), new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP))]);
    classes.remove("tapped");
  };
}

export const hint = (...children) => h("p", { class: "hint" }, children);
export const warning = (text, ...more) => h("p", { class: "warning" }, sentence(text), more);
export const remark = (text) => h("p", { class: "remark" }, sentence(text));
export const mistake = (text, ...more) => text && h("p", { class: "error", role: "alert" }, text, " ", more);
export const documentOf = (html) => h("div", { class: "scroll", "data-key": "document", tabindex: 0, html });
export const fold = (summary, ...children) => h("details", { class: "fold" }, h("summary", {}, summary), children);

/** `options` are pairs of a value and a label. */
const optionsOf = (options) => options.map(([value, text]) => h("option", { value }, text));

export const select = (attributes, options, choose) =>
  h("select", { ...attributes, onchange: (event) => choose(event.target.value) }, optionsOf(options));

/** A list that does something with the choice, and then shows its `label` again. */
export function menu(label, options, choose, attributes = {}) {
  const onchange = ({ target }) => {
    const { value } = target;
    target.value = "";
    if (value) choose(value);
  };
  return h("select", { "aria-label": label, ...attributes, value: "", onchange }, optionsOf([["", `${label}…`], ...options]));
}

export const textField = (attributes, type) => h("input", {
  type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes,
  oninput: type && ((event) => type(event.target.value)),
});

/** A whole number with buttons and arrow keys that step it. An empty one steps from its placeholder, or from 0. */
export function stepper(attributes, { label, low, high }, type) {
  const step = (field, by) => {
    const now = Number.parseInt(field.value || field.placeholder, 10);
    if (field.value && !/^\s*[-+]?\d+\s*$/.test(field.value)) return; // a formula has no next number
    type((field.value = Math.min(high, Math.max(low, (now || 0) + by)).toString()));
  };
  const onkeydown = (event) => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    step(event.target, by);
  };
  const side = (by, sign, verb) => button(
    { tabindex: -1, "aria-label": `${verb} ${label}`, onclick: ({ target }) => step(target.parentElement.querySelector("input"), by) }, sign,
  );
  return h("span", { class: "stepper" }, side(-1, "−", "Lower"), textField({ ...attributes, onkeydown }, type), side(1, "+", "Raise"));
}

/** A line of fields that Enter submits. `submit` gets the first field's text, and the field is emptied. */
export function entry(attributes, label, submit) {
  const onsubmit = (event) => {
    event.preventDefault();
    const field = event.target.querySelector("input");
    const text = field.value.trim();
    field.value = "";
    if (text) submit(text, field);
  };
  return h("form", { class: "entry", onsubmit }, textField(attributes), h("button", {}, label));
}

/** A button that opens the browser's file chooser. */
export function fileButton(label, attributes, open) {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    open(files);
  };
  return [
    button({ onclick: ({ target }) => target.nextElementSibling.click() }, label),
    h("input", { type: "file", hidden: true, ...attributes, onchange }),
  ];
}
