// The Odds view: the DC for a target, the curve, the length, and typical beside optimal play.

import { answer, target, usualTarget } from "../answer.js";
import { histogram, variant, winCurves } from "../charts.js";
import { button, documentOf, hint, once, remark, select, warning } from "../controls.js";
import { $, fill, h, setValue, words } from "../dom.js";
import { offerDownloads } from "../downloads.js";
import { adopt, form, isOfLength } from "../form.js";
import { Panel } from "../panel.js";
import { change, game, redraw, state } from "../state.js";

const otherGame = () => ({ ...game(), play: answer.answer?.play === "optimal" ? "typical" : "optimal" });
const unhelped = () => ({ ...game(), play: "typical", settings: form?.help ? { [form.help.setting]: "false" } : {} });
const withoutHelp = () => `without ${form?.help?.name}`;
const counted = () => (form?.totals.includes(state.of) === false ? "checks" : state.of);
const width = (id) => Math.max(260, $(id).clientWidth);
const redrawCurve = () => curve.redraw();

const curve = new Panel($("curve"), "curve", { body: game, brief: true, label: "The chance at each DC. ", draw: drawCurves, settled: redraw });
const otherCurve = new Panel($("other-curve"), "curve", {
  body: () => ({ ...otherGame(), sparse: otherGame().play === "optimal" }), brief: true, after: curve, draw: () => [], settled: redrawCurve,
});
const unhelpedCurve = new Panel($("unhelped-curve"), "curve", {
  body: unhelped, brief: true, after: curve, label: "The curve without help. ", draw: () => [], settled: redrawCurve,
});
const dcFor = new Panel($("dc-for"), "dc-for", {
  body: () => ({ ...game(), target: target() }), draw: drawChoices, settled: redrawCurve,
});
const lengths = new Panel($("lengths"), "distribution", { body: () => ({ ...game(), of: counted() }), brief: true, draw: drawLengths });
const plays = new Panel($("other-play"), "solve", { body: otherGame, brief: true, draw: drawOtherPlay, settled: redraw });
const alone = new Panel($("unhelped"), "solve", { body: unhelped, brief: true, draw: (odds) => variant(words(withoutHelp()), odds) });
const habits = new Panel($("habits"), "habits", {
  body: game, brief: true, after: plays, label: "What the best play does. ", draw: ({ lines }) => lines.map((line) => hint(line)),
});

function drawCurves(main) {
  const played = [main, otherCurve.answer].filter(Boolean).map((each) => ({ ...each, label: `${each.play} play` }));
  const all = form?.help && unhelpedCurve.answer ? [...played, { ...unhelpedCurve.answer, play: "unhelped", label: withoutHelp() }] : played;
  const mainAt = (setting) => main.chances[main.settings.indexOf(setting)]?.value;
  const fits = ({ settings }) => settings.every((setting) => main.settings.includes(setting));
  const differs = (each) => each === all[0] || each.settings.some((setting, place) => each.chances[place].value !== mainAt(setting));
  return winCurves(all.filter(fits).filter(differs), { width: width("curve"), target: dcFor.answer?.target, adopt: once((settings) => adopt(curve, settings)) });
}

function drawChoices({ headline, choices, warnings }) {
  const remarks = { best: "✓ meets your target", next: "✗ misses your target" };
  const nearer = { true: "✓ nearer, just over", false: "✗ nearer, just under", null: "too close to call" };
  const reached = choices[0]?.kind === "best";
  const choice = ({ kind, settings, label, changed, gives, meets }) => button(
    { class: `choice ${kind}`, "data-key": JSON.stringify(settings), onclick: once(() => adopt(dcFor, settings)) },
    h("span", {}, words(label), changed && h("small", {}, `with ${changed}`)),
    h("strong", {}, gives),
    h("small", {}, reached ? remarks[kind] ?? nearer[meets] : "✗ the nearest there is"),
  );
  const notes = warnings.filter((each) => !answer.answer?.warnings.includes(each));
  return [!reached && warning(headline), notes.map(remark), h("div", { class: "choices" }, choices.slice(0, 4).map(choice))];
}

function drawLengths(spread) {
  const never = spread.never && warning(`It never ends in ${spread.never.text} of plays.`);
  return [h("p", {}, spread.summary), spread.bars.length > 0 && histogram(spread, width("lengths")), never];
}

function drawOtherPlay(other) {
  const same = other.win.text === answer.answer?.win.text;
  return [variant(words(other.play), other), same && hint("The best play gains nothing that shows.")];
}

$("target").oninput = (event) => change({ target: event.target.value }, "target");
addEventListener("resize", () => [curve, lengths].forEach((panel) => panel.redraw()));
offerDownloads(
  $("odds-downloads"),
  [["Report", "report", "html"], ["Odds, CSV", "solve", "csv"], ["Odds, JSON", "solve", "json"], ["Length, CSV", "distribution", "csv"], ["Length, PNG", "distribution", "png"]],
  () => ({ ...game(), target: target(), of: counted() }),
);

const ifHelp = (panel) => (form?.help ? [panel] : []);

export const odds = {
  hasSettings: true,
  queues: () => (isOfLength() ? [[dcFor], [lengths]] : [[dcFor, curve, ...ifHelp(unhelpedCurve), otherCurve], [lengths, ...ifHelp(alone), plays, habits]]),
  show() {
    setValue($("target"), state.target);
    $("target").placeholder = usualTarget();
    for (const ofWinning of [$("curve"), $("other-curve"), $("plays").closest(".card")]) ofWinning.hidden = isOfLength();
    for (const ofHelp of [$("unhelped-curve"), $("unhelped")]) ofHelp.hidden = !form?.help;
    const { play } = otherGame();
    [plays.label, otherCurve.label] = [`${words(play)} play. `, `The curve for ${play} play. `];
    $("plays").classList.toggle("reversed", play === "typical");
    fill($("own-play"), answer.answer && variant(words(answer.answer.play), answer.answer));
    fill($("details"), answer.answer && documentOf(answer.answer.details));
  },
  showForm() {
    const totals = form.totals.map((name) => [name, words(name)]);
    fill($("counted"), select({ "aria-label": "What to count", value: counted() }, totals, (of) => change({ of })));
  },
};
