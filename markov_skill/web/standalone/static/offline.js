// Has the site kept for use offline, and offers each new version once that is whole.

import { button } from "./controls.js";
import { $, fill, h } from "./dom.js";

const NOT_KEPT = "This page needs a connection: no copy could be kept for use offline.";
const say = (text) => fill($("offline"), text);

export async function keepOffline() {
  const { serviceWorker } = navigator;
  if (!serviceWorker) return say("This page needs a connection: only over HTTPS can it be kept for use offline.");
  let isControlled = Boolean(serviceWorker.controller);
  // The address holds the whole state, so nothing is lost by the reload.
  serviceWorker.oncontrollerchange = () => (isControlled ? location.reload() : (isControlled = true));
  const registration = await serviceWorker.register("service-worker.js").catch(() => null);
  if (!registration) return say(NOT_KEPT);
  // A worker becomes active only once it holds every file.
  const show = () => {
    say(registration.active ? "✓ Works offline" : registration.installing || registration.waiting ? "Fetching a copy for use offline…" : NOT_KEPT);
    if (!registration.waiting || !serviceWorker.controller) return;
    const use = button({ onclick: () => registration.waiting?.postMessage("take over") }, "Switch to it");
    fill($("starting"), h("span", {}, "A new version is ready."), use);
  };
  const watch = () => (registration.installing?.addEventListener("statechange", () => setTimeout(show)), show());
  registration.onupdatefound = watch;
  watch();
}
