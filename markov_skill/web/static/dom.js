// Building elements. Text always goes in as text, so a name can never become markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (attributes, ...children) => h("button", { type: "button", ...attributes }, ...children);

/** Replaces the children. The keyboard stays on the element with the same `data-key`, and open folds stay open. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  const open = [...parent.querySelectorAll("details[open]")].map((fold) => fold.dataset.key);
  parent.replaceChildren(...present(children));
  const keyed = [...parent.querySelectorAll("[data-key]")];
  for (const element of keyed) if (open.includes(element.dataset.key)) element.open = true;
  keyed.find((element) => element.dataset.key === focused)?.focus({ preventScroll: true });
}

/** For HTML from the server's own views, which have escaped every text in it. */
export function showDocument(parent, html) {
  parent.innerHTML = html;
}

/** Leaves the caret alone when there is nothing to change. */
export function setValue(input, value) {
  if (input.value !== value) input.value = value;
}

/** `options` are pairs of a value and a label. */
export function setOptions(select, options, value) {
  const signature = JSON.stringify(options);
  if (select.dataset.options !== signature) fill(select, options.map(([value, text]) => h("option", { value }, text)));
  select.dataset.options = signature;
  select.value = value;
}

export function words(name) {
  const text = name.replace(/[_.]/g, " ").replace(/\bdc\b/g, "DC");
  return text.charAt(0).toUpperCase() + text.slice(1);
}
