// One field for each declared parameter.

import { button, link, select, stepper, textField } from "./controls.js";
import { h, words } from "./dom.js";
import { form, set, titleOf } from "./form.js";

/** The party's skills, as buttons that switch each on or off in the setting `field`. */
export function skillChips(field) {
  const chosen = () => field.value.split(",").filter(Boolean);
  // The field is changed in place, so that a second click need not wait for the form that follows the first.
  const toggle = (skill, chip) => {
    const isOn = (chip.ariaPressed = !chosen().includes(skill));
    field.value = (isOn ? [...chosen(), skill] : chosen().filter((each) => each !== skill)).join(",");
    set({ [field.name]: field.value }, field.name);
  };
  const chip = (skill) =>
    button({ "data-key": skill, "aria-pressed": `${chosen().includes(skill)}`, onclick: ({ target }) => toggle(skill, target) }, titleOf(skill));
  return h("div", { class: "chips", role: "group", "aria-label": words(field.name) }, [...new Set([...form.party.skills, ...chosen()])].map(chip));
}

function control(field) {
  const { name, kind, options, accepts, low, high, error } = field;
  const value = error ? field.given : field.value;
  const shared = { id: `set-${name}`, "aria-describedby": `about-${name}`, "aria-invalid": `${Boolean(error)}`, title: accepts };
  if (kind === "switch") {
    return h("input", { ...shared, type: "checkbox", checked: value === "true", onchange: ({ target }) => set({ [name]: `${target.checked}` }) });
  }
  if (kind === "choice") return select({ ...shared, value }, options.map((each) => [each, each]), (text) => set({ [name]: text }));
  if (kind === "skills" && form.party.skills.length > 1) return skillChips(field);
  const typed = { ...shared, value, placeholder: field.default };
  const type = (text) => /^\s*[-+]\s*$/.test(text) || set({ [name]: text }, name);
  return kind === "whole" ? stepper(typed, { label: words(name), low, high }, type) : textField(typed, type);
}

export function fieldFor(field) {
  const { name, error, meaning, given } = field;
  const reset = given !== null && link("reset", () => set({ [name]: "" }), { "aria-label": `Reset ${words(name)}` });
  return h(
    "div", { class: "field", "data-key": name },
    h("span", { "data-key": "name" }, h("label", { for: `set-${name}` }, words(name)), " ", reset),
    control(field),
    h("p", { id: `about-${name}`, class: error ? "error" : "hint" }, error ?? meaning),
  );
}
