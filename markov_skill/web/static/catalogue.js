// What ships: games, house rules and starters.

import { redraw } from "./state.js";
import { ask } from "./transport.js";

export const shipped = { challenges: [], rules: [], starters: [] };
let isAsked = false;

export async function loadCatalogue() {
  if (isAsked) return;
  isAsked = true;
  Object.assign(shipped, (await ask("starters", {})).answer);
  redraw();
}
