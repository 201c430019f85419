// The heat map. A click, or Enter, adopts a cell's settings; the arrow keys move between cells.

import { button, hint, once, remark, select } from "../controls.js";
import { $, fill, h, words } from "../dom.js";
import { offerDownloads } from "../downloads.js";
import { adopt, dials, form } from "../form.js";
import { Panel } from "../panel.js";
import { change, game, state } from "../state.js";

/** A side or a figure that the game no longer has gives way to the usual one. */
function side(name) {
  const parameter = state[name].split("=")[0];
  return form?.fields.some((field) => field.name === parameter) === false ? "" : state[name];
}
const figure = () => (form?.figures.includes(state.show) === false ? form.figures[0] ?? "win" : state.show);
const body = () => ({ ...game(), rows: side("rows"), columns: side("columns"), show: figure() });
const panel = new Panel($("heat"), "table", { body, draw });

function onkeydown(event) {
  const by = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td");
  if (!by || !cell) return;
  event.preventDefault();
  cell.closest("table").rows[cell.parentElement.rowIndex + by[0]]?.cells[cell.cellIndex + by[1]]?.querySelector("button")?.focus();
}

function draw({ subject, rows, columns, cells, key, warnings }) {
  const now = [rows.settings.indexOf(rows.now), columns.settings.indexOf(columns.now)];
  const cell = ({ text, colour }, row, column) => h("td", {}, button(
    {
      style: colour && `background:${colour};color:#000`,
      "aria-label": `${rows.title} ${rows.labels[row]}, ${columns.title} ${columns.labels[column]}: ${text}`,
      "aria-current": row === now[0] && column === now[1] && "true",
      tabindex: row === Math.max(0, now[0]) && column === Math.max(0, now[1]) ? 0 : -1,
      onclick: once(() => adopt(panel, { [rows.name]: rows.settings[row], [columns.name]: columns.settings[column] })),
    },
    text,
  ));
  const table = h(
    "table", { class: "heat", onkeydown, "aria-label": subject },
    h("tr", {}, h("td"), h("th", { colspan: columns.labels.length }, words(columns.title))),
    h("tr", {}, h("th", { scope: "col" }, words(rows.title)), columns.labels.map((label) => h("th", { scope: "col" }, label))),
    cells.map((line, row) => h("tr", {}, h("th", { scope: "row" }, rows.labels[row]), line.map((each, column) => cell(each, row, column)))),
  );
  const swatch = ({ text, colour }) => h("span", { style: `background:${colour}` }, text);
  const note = (each) => each.note && ` ${words(each.title)}: ${each.note.toLowerCase().replace("dc", "DC")}`;
  return [
    h(
      "div", { class: "title" },
      hint(`${subject}. Click a cell to use its settings; the framed one is in use.`, [rows, columns].map(note)),
      h("span", {},
        key.length > 0 && h("span", { class: "swatches", role: "img", "aria-label": "Colour key" }, key.map(swatch)),
        button({ onclick: () => change({ rows: columns.name, columns: rows.name }) }, "⇄ Swap rows and columns")),
    ),
    h("div", { class: "scroll" }, table),
    warnings.map(remark),
  ];
}

offerDownloads(
  $("table-downloads"),
  [["CSV", "csv"], ["Markdown", "md"], ["HTML", "html"], ["PNG", "png"], ["SVG", "svg"]].map(([label, suffix]) => [label, "table", suffix]),
  body,
);

export const table = {
  hasSettings: true,
  queues: () => [[panel]],
  showForm() {
    const sides = dials().map(({ name }) => [name, words(name)]);
    const picker = (label, name, value, options) =>
      h("label", {}, label, select({ value }, options, (chosen) => change({ [name]: chosen })));
    fill(
      $("pickers"),
      picker("Show", "show", figure(), form.figures.map((name) => [name, words(name)])),
      picker("Rows", "rows", side("rows").split("=")[0], [["", "Difficulty"], ...sides]),
      picker("Columns", "columns", side("columns").split("=")[0], [["", "Size"], ...sides]),
    );
  },
};
