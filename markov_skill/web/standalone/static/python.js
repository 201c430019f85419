// The worker in which Python runs. It takes one question at a time, and sends progress and then a reply.

import { FIRST_BYTES, FIRST_FILES, FIRST_WHEELS, WHEELS } from "../python/contents.js";
import createPyodideModule from "../python/pyodide.asm.mjs.js";
import { loadPyodide } from "../python/pyodide.mjs.js";

const at = (name) => new URL(`../python/${name}`, import.meta.url).href;
const WASM = "application/wasm";
const NO_NETWORK = "A part of the program that this needs could not be fetched. Check the connection, and try again.";

/** Pyodide does its own fetching, so its progress is read from a copy of each response. */
function countingFetch(plainFetch) {
  let loaded = 0;
  return async (...request) => {
    const response = await plainFetch(...request);
    if (!response.ok || !FIRST_FILES.map(at).includes(response.url)) return response;
    const write = ({ length }) => postMessage({ loaded: (loaded += length), total: FIRST_BYTES });
    response.clone().body.pipeTo(new WritableStream({ write })).catch(() => {});
    // Older servers have no type for WebAssembly, and a browser refuses it without.
    const isUntyped = response.url.endsWith(".wasm") && response.headers.get("Content-Type") !== WASM;
    return isUntyped ? new Response(response.body, { headers: { "Content-Type": WASM } }) : response;
  };
}

async function download(name) {
  const response = await fetch(at(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

/** A worker that is busy hears no message. But it can try to open an address, which the page revokes to stop it. */
function isWanted(token) {
  const request = new XMLHttpRequest();
  request.open("GET", token, false);
  try {
    request.send();
    return true;
  } catch {
    return false;
  }
}

let token = null;

function report(...progress) {
  postMessage({ progress });
  return isWanted(token);
}

async function start() {
  self.fetch = countingFetch(self.fetch.bind(self));
  const options = { indexURL: at(""), createPyodideModule, packages: FIRST_WHEELS.map(at) };
  const [pyodide, own] = await Promise.all([loadPyodide(options), download("markov_skill.zip")]);
  pyodide.unpackArchive(own, "zip");
  pyodide.pyimport("numpy");
  return { pyodide, answer: pyodide.pyimport("markov_skill.web.in_browser").Answerer(report) };
}

async function reply({ pyodide, answer }, question, body) {
  for (const loaded = []; ; ) {
    const event = JSON.parse(answer(question, body));
    if (!event.needs) return event;
    if (!Object.hasOwn(WHEELS, event.needs)) return { error: "This cannot be done in a browser.", large: true };
    if (loaded.includes(event.needs)) return { error: NO_NETWORK, again: true };
    loaded.push(event.needs);
    postMessage({ progress: ["Fetching more of the program", 0, 0] });
    await pyodide.loadPackage(WHEELS[event.needs].map(at), { messageCallback() {} });
  }
}

onmessage = async ({ data }) => {
  token = data.token;
  try {
    postMessage({ reply: await reply(await started, data.question, data.body) });
  } catch (error) {
    console.error(error);
    // Anything but Python's own exceptions, such as running out of memory, leaves Pyodide unfit for more.
    postMessage(error.type ? { reply: { error: `This is a fault in markov-skill (${error.type}).` } } : { broken: true });
  }
};

const started = start();
started.then(() => postMessage({ ready: true }), () => postMessage({ broken: true }));
