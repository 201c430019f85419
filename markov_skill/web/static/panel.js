// A part of the page that shows the answer to one question. Only the latest question's answer is ever drawn.

import { button, hint, mistake } from "./controls.js";
import { fill, h } from "./dom.js";
import { FOR_LARGE_JOBS, ask } from "./transport.js";

/** Milliseconds for which a question may run before its progress is shown, and between reports of it. */
const QUIET = 350;

export class Panel {
  /**
   * `body()` is what to ask now, `draw(answer)` gives the content, and `explain(reply)` stands in for an error if it
   * gives anything. A `brief` question is soon given up. One that only adds to another panel's answer comes `after` it.
   */
  constructor(element, question, { body, draw, brief = false, settled = () => {}, explain = () => null, label = "", after = null }) {
    Object.assign(this, { element, question, body, draw, brief, settled, explain, label, after });
    this.content = element.appendChild(h("div", { class: "content" }));
    this.status = element.appendChild(h("div", { class: "status", role: "status" }));
    this.key = this.running = null;
    this.reply = {};
  }

  get answer() {
    return this.reply.answer ?? null;
  }

  /** Gives up a question that the inputs have overtaken, and dims its answer. */
  dropIfStale() {
    if (this.key !== JSON.stringify(this.body())) this.drop();
  }

  drop() {
    this.running?.abort();
    this.key = this.running = null;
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
    if (this.after && !this.after.answer) return this.say();
    this.dropIfStale();
    return this.key ? this.outcome : this.start(this.brief);
  }

  /** Takes the reply to a question that it is about to be asked. */
  expect(body, reply) {
    this.drop();
    this.finish();
    Object.assign(this, { key: JSON.stringify(body), reply, outcome: reply.answer });
    this.redraw();
  }

  start(brief) {
    this.drop();
    this.key = JSON.stringify(this.body());
    return (this.outcome = this.run(brief));
  }

  async run(brief) {
    const running = (this.running = new AbortController());
    const cancel = () => {
      running.abort();
      this.offer("Cancelled.", "Try again");
    };
    let latest = ["Working", 0, null];
    const timer = setInterval(() => running.signal.aborted || fill(this.status, progress(this.label, latest, cancel)), QUIET);
    const onProgress = (...report) => (latest = report);
    const reply = await ask(this.question, this.body(), { signal: running.signal, brief, onProgress });
    clearInterval(timer);
    if (running.signal.aborted) return null;
    this.reply = reply;
    if (reply.slow) this.offer("This takes a while.", "Work it out");
    else if (reply.again) this.offer(reply.error, "Try again");
    else this.finish(), this.redraw();
    this.settled(reply);
    return this.answer;
  }

  redraw() {
    const { answer, error, large, slow, again } = this.reply;
    if (answer) {
      this.drawnFor = JSON.parse(this.key).file;
      fill(this.content, this.draw(answer));
      fill(this.status);
    } else if (error && !slow && !again) {
      fill(this.content);
      fill(this.status, this.explain(this.reply) || [mistake(this.label + error), large && FOR_LARGE_JOBS?.()]);
    }
  }

  /** `again` is the label of a button that asks once more, patiently. */
  offer(message, again) {
    this.finish();
    fill(this.content);
    fill(this.status, hint(this.label + message), button({ onclick: () => this.start(false) }, again));
  }

  finish() {
    this.running = null;
    this.element.setAttribute("aria-busy", "false");
  }

  /** Shows a remark in the stead of an answer, or else nothing. */
  say(remark) {
    this.drop();
    this.finish();
    fill(this.content, remark && hint(remark));
  }
}

/** A bar for the latest report of the work, with a button to `cancel` it. */
export function progress(label, [task, done, total], cancel) {
  const count = total ? `: ${done.toLocaleString()} of ${total.toLocaleString()}` : done ? `: ${done.toLocaleString()}` : "";
  return [
    h("progress", { "aria-label": "Progress", "data-key": `${Boolean(total)}`, ...(total && { max: total, value: done }) }),
    h("span", {}, `${label}${task}${count}`),
    button({ onclick: cancel }, "Cancel"),
  ];
}
