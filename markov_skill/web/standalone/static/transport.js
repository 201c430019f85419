// Asking Python in a worker of this browser, in the stead of the server. There is one worker, so questions take turns.

import { button, hint } from "./controls.js";
import { $, fill, h } from "./dom.js";
import { keepOffline } from "./offline.js";

/** The form's own questions, and the milliseconds for which each lets another run. That one then begins again. */
const PATIENCE = { edit: 200, scene_in: 200, form: 4000, starters: 4000, words: 4000 };
/** In milliseconds: when a brief question is given up, and how long one that nobody wants may take to stop. */
const [BRIEF, GRACE] = [10_000, 8_000];
const TOO_LARGE = { error: "This is more than the browser can hold.", large: true };

export const FOR_LARGE_JOBS = () => hint(
  "A browser has less room than your computer has. Save the scene, and open it in ",
  h("a", { href: "manual/web.html#on-your-own-computer", target: "_blank" }, "markov-skill on your own computer"), ", where the page is the same.",
);

const waiting = [];
let worker = null;
let isReady = false;
let running = null;
let isKept = false;

/** As the server's `ask`. */
export function ask(question, body, { signal, brief = false, onProgress = () => {} } = {}) {
  return new Promise((resolve) => {
    const job = { question, body: JSON.stringify(body), brief, onProgress, resolve };
    signal?.addEventListener("abort", () => giveUp(job, { error: "Cancelled." }));
    waiting.push(job);
    proceed();
  });
}

function giveUp(job, reply) {
  job.isOver = true;
  job.resolve(reply);
  if (running?.job !== job) return;
  stop();
  running.timers.push(setTimeout(() => restart({ stopped: true }), GRACE));
}

function proceed() {
  if (!isReady) return;
  const wanted = waiting.filter(({ isOver }) => !isOver);
  if (running) {
    const spent = running.job.question in PATIENCE ? 0 : performance.now() - running.began;
    const isInTheWay = ({ question, brief }) => (running.job.brief && !brief) || spent > PATIENCE[question];
    if (wanted.some(isInTheWay)) stop();
    return;
  }
  const job = wanted.find(({ question }) => question === "edit") ?? wanted.find(({ brief }) => !brief) ?? wanted[0];
  waiting.splice(0, Infinity, ...wanted.filter((each) => each !== job));
  if (job) run(job);
}

function run(job) {
  const token = URL.createObjectURL(new Blob());
  const timers = [setInterval(proceed, 100)];
  if (job.brief) timers.push(setTimeout(() => giveUp(job, { slow: true }), BRIEF));
  running = { job, token, timers, began: performance.now() };
  worker.postMessage({ question: job.question, body: job.body, token });
}

/** The worker sees this when it next reports progress. */
const stop = () => URL.revokeObjectURL(running.token);

function finish(reply) {
  const { job, token, timers } = running;
  running = null;
  URL.revokeObjectURL(token);
  timers.forEach(clearTimeout);
  if (reply.stopped) waiting.push(job);
  else job.resolve(reply);
  if (!isKept && ["solve", "play"].includes(job.question)) (isKept = true), keepOffline();
  // Whoever waited for this reply may ask next, before anything that can wait.
  setTimeout(proceed);
}

function restart(reply) {
  worker.terminate();
  isReady = false;
  if (running) finish(reply);
  start();
}

function showStart(loaded = 0, total = 1) {
  const isFetched = loaded >= total;
  fill(
    $("starting"),
    h("b", {}, isFetched ? "Sharpening the pencils…" : "Fetching the dice…"),
    h("progress", { "aria-label": "Starting", "data-key": `${isFetched}`, ...(!isFetched && { max: total, value: loaded }) }),
    hint("Everything is worked out on this device."),
  );
}

function failToStart() {
  worker.terminate();
  fill($("starting"), h("p", { class: "error" }, "The page could not start. Check the connection, or try a newer browser."), button({ onclick: start }, "Try again"));
}

function start() {
  showStart();
  worker = new Worker(new URL("python.js", import.meta.url), { type: "module" });
  const broken = () => (isReady ? restart(TOO_LARGE) : failToStart());
  worker.onerror = broken;
  worker.onmessage = ({ data }) => {
    if (data.broken) broken();
    else if (data.reply) finish(data.reply);
    else if (data.progress) running?.job.onProgress(...data.progress);
    else if (data.ready) (isReady = true), fill($("starting")), proceed();
    else if (!isReady) showStart(data.loaded, data.total);
  };
}

start();
