// Building elements. Text always goes in as text, so a name can never become markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
/** Attributes that are set on the live element, and not in its markup. `html` is for Python's own escaped documents. */
const isProperty = (name) => name.startsWith("on") || ["value", "checked", "html"].includes(name);
const properties = new WeakMap();

function build(element, attributes, children) {
  const entries = Object.entries(attributes);
  for (const [name, value] of entries) {
    if (!isProperty(name) && value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  setProperties(element, Object.fromEntries(entries.filter(([name]) => isProperty(name))));
  return element;
}

function setProperties(element, wanted) {
  const before = properties.get(element) ?? {};
  properties.set(element, wanted);
  for (const name of Object.keys(before)) if (name.startsWith("on") && !(name in wanted)) element[name] = null;
  for (const [name, value] of Object.entries(wanted)) {
    if (name === "html") before.html === value || (element.innerHTML = value);
    else if (name === "value") setValue(element, value);
    else element[name] = value;
  }
}

export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A field that is being typed in keeps what was typed. */
export function setValue(field, value) {
  const isTyping = field === document.activeElement && field.matches("input, textarea");
  if (!isTyping && (field.value !== value || field.tagName === "OPTION")) field.value = value;
}

/**
 * Makes the children look like these, keeping each element that has the same tag and `data-key` in the same place.
 * So the keyboard stays where it is, open folds stay open, and a click that has begun still lands.
 */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const kind = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const old = [...parent.childNodes];
  const nodes = wanted.map((node) => {
    const place = old.findIndex((each) => kind(each) === kind(node));
    return place < 0 ? node : update(old.splice(place, 1)[0], node);
  });
  for (const node of old) node.remove();
  nodes.forEach((node, place) => parent.childNodes[place] === node || parent.insertBefore(node, parent.childNodes[place]));
}

function update(node, model) {
  if (node instanceof Text) return Object.assign(node, { data: model.data });
  const wanted = properties.get(model);
  for (const name of node.getAttributeNames()) if (!model.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  for (const { name, value } of model.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  if (!("html" in wanted)) fill(node, [...model.childNodes]);
  setProperties(node, wanted);
  return node;
}

/** Text with a capital letter. */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A name from the rules as a label. */
export const words = (name) => sentence(name.replace(/^aim$/, "to win means").replace(/[_.]/g, " ").replace(/\bdc\b/g, "DC"));
