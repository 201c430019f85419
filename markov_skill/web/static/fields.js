// One field for each declared parameter. Fields are kept between answers, so that typing is never disturbed.

import { inPageWords } from "./ask.js";
import { button, h, setValue, words } from "./dom.js";
import { set, state } from "./state.js";

const made = new Map();

/** The field's element, brought up to date. */
export function fieldFor(field) {
  const key = JSON.stringify([field.name, field.kind, field.options, field.low, field.high, field.meaning]);
  if (!made.has(key)) made.set(key, make(field));
  const { element, update } = made.get(key);
  update(field);
  return element;
}

function control({ name, kind, options, accepts }) {
  const shared = { id: `set-${name}`, "aria-describedby": `about-${name}`, title: accepts };
  if (kind === "switch") {
    return h("input", { ...shared, type: "checkbox", onchange: (event) => set({ [name]: `${event.target.checked}` }) });
  }
  const oninput = (event) => set({ [name]: event.target.value }, name);
  if (kind === "choice") return h("select", { ...shared, oninput }, options.map((option) => h("option", {}, option)));
  return h("input", { ...shared, type: "text", autocomplete: "off", autocapitalize: "off", oninput });
}

/** Buttons and arrow keys that step a whole number. */
function stepper(input, { name, low, high }) {
  const step = (by) => {
    const now = Number.parseInt(input.value || input.placeholder, 10);
    input.value = Math.min(high, Math.max(low, Number.isNaN(now) ? low : now + by));
    set({ [name]: input.value }, name);
  };
  input.addEventListener("keydown", (event) => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (by) event.preventDefault(), step(by);
  });
  const side = (by, sign, verb) => button({ tabindex: -1, "aria-label": `${verb} ${words(name)}`, onclick: () => step(by) }, sign);
  return h("span", { class: "stepper" }, side(-1, "−", "Lower"), input, side(1, "+", "Raise"));
}

function make(field) {
  const { name, kind } = field;
  const input = control(field);
  const reset = button({ class: "link", "aria-label": `Reset ${words(name)}`, onclick: () => set({ [name]: "" }) }, "reset");
  const about = h("p", { id: `about-${name}` });
  const element = h(
    "div", { class: `field ${kind}` },
    h("span", {}, h("label", { for: input.id }, words(name)), " ", reset),
    kind === "whole" ? stepper(input, field) : input,
    about,
  );
  let latest = field;

  function update(now) {
    latest = now;
    const given = Object.hasOwn(state.settings, name);
    const value = now.error ? state.settings[name] : now.value;
    if (kind === "switch") input.checked = value === "true";
    // A field that is being typed in keeps what was typed: even nothing, with the default behind it.
    else if (document.activeElement !== input || kind === "choice") setValue(input, value);
    else if (given || input.value) setValue(input, given ? state.settings[name] : value);
    input.placeholder = now.default;
    input.setAttribute("aria-invalid", Boolean(now.error));
    reset.hidden = !given;
    about.className = now.error ? "error" : "hint";
    about.textContent = now.error ? inPageWords(now.error) : now.meaning;
  }

  input.addEventListener("blur", () => input.value || update(latest));
  return { element, update };
}
