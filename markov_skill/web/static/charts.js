// The charts, as SVG of the size at which it is shown. They place figures, and never round them.

import { hint } from "./controls.js";
import { h, svg, words } from "./dom.js";

const MARGIN = { left: 42, right: 14, top: 22, bottom: 42 };

/** Axes with `labels` along the bottom and chances up to `top`. Gives the picture and where things go in it. */
function frame({ width, height, labels, title, top, description }) {
  const step = (width - MARGIN.left - MARGIN.right) / labels.length;
  const x = (place) => MARGIN.left + step * (place + 0.5);
  const y = (chance) => height - MARGIN.bottom - (chance / top) * (height - MARGIN.top - MARGIN.bottom);
  const every = Math.ceil((8 * Math.max(...labels.map((label) => label.length)) + 10) / step);
  const picture = svg(
    "svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(share * top), y2: y(share * top) }),
      svg("text", { x: MARGIN.left - 6, y: y(share * top) + 4, "text-anchor": "end" }, `${Math.round(share * top * 100)}%`),
    ]),
    labels.map((label, place) => place % every === 0 && svg("text", { x: x(place), y: y(0) + 17 }, label)),
    svg("text", { class: "axis", x: (MARGIN.left + width - MARGIN.right) / 2, y: height - 4 }, title),
  );
  const column = (place, attributes) =>
    svg("rect", { x: x(place) - step / 2, y: y(top), width: step, height: y(0) - y(top), ...attributes });
  return { picture, x, y, step, column };
}

export function histogram({ of, bars, beyond, summary }, width) {
  // A long thin tail is left to the note below, as it would crowd out the rest.
  const tallest = Math.max(...bars.map((bar) => bar.value));
  const last = bars.findLast((bar) => bar.value >= tallest / 300).at;
  const byValue = new Map(bars.map((bar) => [bar.at, bar]));
  const values = Array.from({ length: last - bars[0].at + 1 }, (_, place) => bars[0].at + place);
  const { picture, x, y, step, column } = frame({
    width, height: 220, labels: values.map(String), title: words(of), top: Math.ceil(tallest * 25) / 25, description: summary,
  });
  values.forEach((value, place) => {
    const { value: chance, text } = byValue.get(value) ?? { value: 0, text: "0%" };
    const hover = column(place, { class: "hover" });
    hover.append(svg("title", {}, `${value} ${of}: ${text}`));
    picture.append(svg("rect", { class: "bar", x: x(place) - step * 0.4, width: step * 0.8, y: y(chance), height: y(0) - y(chance), rx: 2 }), hover);
    if (step >= 38) picture.append(svg("text", { class: "figure", x: x(place), y: y(chance) - 5 }, text));
  });
  const cut = last < bars.at(-1).at || beyond;
  return [picture, cut && hint(`More than ${last} can happen too. The download below has the tail.`)];
}

/** Win chance against the difficulty: a line for each of `curves`, each with its `label`, of which the first is the chosen kind of play and has every point. */
export function winCurves(curves, { width, target, adopt }) {
  const [main] = curves;
  const description = main.labels.map((label, place) => `${main.title} ${label}: ${main.chances[place].text}`).join(", ");
  const { picture, x, y, column } = frame({ width, height: 280, labels: main.labels, title: words(main.title), top: 1, description });
  const now = main.settings.indexOf(main.now);
  if (now >= 0) picture.append(column(now, { class: "now" }));
  if (target != null) {
    picture.append(
      svg("line", { class: "target", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(target), y2: y(target) }),
      svg("text", { class: "figure", x: width - MARGIN.right, y: y(target) - 6, "text-anchor": "end" }, "target"),
    );
  }
  for (const { play, settings, chances } of curves.toReversed()) {
    const points = chances.map((chance, place) => [x(main.settings.indexOf(settings[place])), y(chance.value)]);
    picture.append(svg("g", { class: play }, svg("polyline", { points: points.join(" ") }), points.map(([x, y]) => marker(play, x, y))));
  }
  if (now >= 0) picture.append(svg("text", { class: "figure", x: Math.min(x(now), width - 40), y: MARGIN.top - 8 }, `now ${main.chances[now].text}`));
  main.settings.forEach((setting, place) => {
    const hover = column(place, { class: "hover pick", onclick: () => adopt({ [main.name]: setting }) });
    const figure = ({ label, settings, chances }) => (settings.includes(setting) ? `${chances[settings.indexOf(setting)].text} ${label}` : []);
    const figures = curves.flatMap(figure).join(", ");
    hover.append(svg("title", {}, `${main.title} ${main.labels[place]}: ${figures}`));
    picture.append(hover);
  });
  const key = ({ play, label }) => h(
    "span", {}, svg("svg", { class: `chart ${play}`, width: 34, height: 12 }, svg("polyline", { points: "0,6 34,6" }), marker(play, 17, 6)), ` ${label}`,
  );
  return [picture, h("p", { class: "key" }, curves.map(key), h("span", { class: "hint" }, `Click a point to use it. ${main.note}`))];
}

function marker(play, x, y) {
  if (play === "unhelped") return svg("path", { d: `M${x} ${y - 4}l4 7h-8z` });
  return play === "typical" ? svg("circle", { cx: x, cy: y, r: 3.5 }) : svg("rect", { x: x - 3, y: y - 3, width: 6, height: 6 });
}

const kindOf = (name) => (["win", "loss", "never"].includes(name) ? name : "other");

/** The outcomes, or if there are none the endings. Those that win have its colour, which pales towards the line between. */
function partsOf({ outcomes, endings, win }) {
  if (!outcomes?.length) return endings.map((ending) => ({ ...ending, label: words(ending.name), look: { class: kindOf(ending.name) } }));
  const wins = outcomes.filter(({ or_better }) => or_better?.value <= win.value + 1e-9).length;
  const look = (place) => {
    const [side, depth] = place < wins ? ["win", place / wins] : ["loss", (outcomes.length - 1 - place) / (outcomes.length - wins)];
    return { class: "outcome", style: `--outcome:color-mix(in srgb, var(--${side}) ${Math.round(100 - 80 * depth)}%, var(--card));` };
  };
  return outcomes.map((outcome, place) => ({ ...outcome, label: outcome.name, look: look(place) }));
}

/** One bar, split by how it ends. The words that go with it say the same. */
export function endingsBar(odds) {
  const part = ({ label, value, text, look }) => h("span", { ...look, style: `${look.style ?? ""}width:${100 * value}%`, title: `${label} ${text}` });
  return h("div", { class: "endings", "aria-hidden": "true" }, partsOf(odds).filter(({ value }) => value > 0).map(part));
}

export function endingsKey(odds) {
  const entry = ({ label, text, look }) => h("span", {}, h("i", look), `${label} `, h("b", {}, text));
  return h("p", { class: "key" }, partsOf(odds).map(entry));
}

/** One side of a comparison. */
export function variant(label, odds) {
  const head = odds && h("p", {}, h("b", {}, label), h("strong", {}, odds.win.text));
  return odds && h("div", { class: "variant" }, head, endingsBar(odds), hint(odds.length));
}
