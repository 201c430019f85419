// A part of the page that shows the answer to one question. Only the latest question's answer is ever drawn.

import { ask, inPageWords } from "./ask.js";
import { button, fill, h } from "./dom.js";

/** Milliseconds for which a question may run before its progress is shown, and between reports of it. */
const QUIET = 350;

export class Panel {
  /** `body()` is what to ask now; `draw(answer)` gives the content. A `brief` question is soon given up. */
  constructor(element, question, { body, draw, brief = false, settled = () => {}, label = "" }) {
    Object.assign(this, { element, question, body, draw, brief, settled, label });
    this.content = element.querySelector(".content");
    this.status = element.appendChild(h("div", { class: "status", role: "status" }));
    this.key = this.answer = this.running = null;
  }

  /** Gives up a question that the inputs have overtaken, and dims its answer. */
  dropIfStale() {
    if (this.key !== JSON.stringify(this.body())) this.drop();
  }

  drop() {
    this.running?.abort();
    this.key = this.answer = this.running = null;
    this.reply = {};
    this.element.setAttribute("aria-busy", "true");
    fill(this.status);
  }

  /** Stops working for a view that has been left. */
  rest() {
    if (this.running) this.drop();
  }

  /** Resolves to the answer, or to null if there is none. */
  refresh() {
    this.dropIfStale();
    return this.key ? this.outcome : this.start(this.brief);
  }

  start(brief) {
    this.drop();
    this.key = JSON.stringify(this.body());
    return (this.outcome = this.run(brief));
  }

  async run(brief) {
    const running = (this.running = new AbortController());
    const bar = h("progress", { "aria-label": "Progress" });
    const task = h("span");
    const cancel = button({ onclick: () => { running.abort(); this.fail("Cancelled.", "Try again"); } }, "Cancel");
    const timer = setTimeout(() => running.signal.aborted || fill(this.status, bar, task, cancel), QUIET);
    let told = 0;
    const onProgress = (text, done, total) => {
      if (Date.now() - told < QUIET) return;
      told = Date.now();
      const count = total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : done ? `: ${done.toLocaleString()}` : "";
      task.textContent = `${this.label}${text}${count}`;
      if (total) Object.assign(bar, { max: total, value: done });
      else bar.removeAttribute("value");
    };
    const reply = await ask(this.question, this.body(), { signal: running.signal, brief, onProgress });
    clearTimeout(timer);
    if (running.signal.aborted) return null;
    this.reply = reply;
    if (reply.slow) this.fail("This takes a while.", "Work it out");
    else if (reply.error) this.fail(inPageWords(reply.error));
    else this.show(reply.answer);
    this.settled(reply);
    return this.answer;
  }

  show(answer) {
    this.finish();
    this.answer = answer;
    this.redraw();
    fill(this.status);
  }

  redraw() {
    if (this.answer) fill(this.content, this.draw(this.answer));
  }

  /** With `again`, the label of a button that asks once more, patiently. */
  fail(message, again = null) {
    this.finish();
    fill(this.content);
    fill(
      this.status,
      h("p", { class: again ? "hint" : "error" }, this.label + message),
      again && button({ onclick: () => this.start(false) }, again),
    );
  }

  finish() {
    this.running = null;
    this.element.setAttribute("aria-busy", "false");
  }

  /** Shows a remark in the stead of an answer. */
  say(...remark) {
    this.drop();
    this.finish();
    fill(this.content, h("p", { class: "hint" }, remark));
  }
}
