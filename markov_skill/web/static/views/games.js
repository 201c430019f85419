// The first step: her own scenes, the starters, and every game that ships.

import { saveAll } from "../backup.js";
import { shipped } from "../catalogue.js";
import { button, fileButton, hint, remover } from "../controls.js";
import { $, fill, h } from "../dom.js";
import { openFiles } from "../dropped.js";
import { settled } from "../form.js";
import { openKept, openNew } from "../scenes.js";
import { allKept, discard, isProtected, keep } from "../shelf.js";
import { note, sceneId } from "../state.js";

const gameTitle = (game) => shipped.challenges.find(({ name }) => name === game)?.title ?? "Your own rules";

const tile = (key, title, about, onclick, isCurrent = false) =>
  button({ class: "tile", "data-key": key, "aria-current": isCurrent && "true", onclick }, h("b", {}, title), h("small", {}, about));

function keptScene(scene) {
  const title = scene.title || "Untitled";
  const when = new Date(scene.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = () => {
    discard("scene", scene.id);
    note({ text: `Deleted “${title}”.`, offer: ["Undo", () => (keep("scene", scene.id, scene, scene.at), note())] });
  };
  return h(
    "div", { class: "kept", "data-key": scene.id },
    tile(scene.id, title, `${gameTitle(scene.game)} · ${when}`, () => openKept(scene, "scene"), scene.id === sceneId),
    remover(`Delete ${title}`, remove),
  );
}

function starterTile({ title, game, file, for: purpose }) {
  return tile(title, title, purpose, () => openNew({ file }, game === "basic" ? "editor" : "party"));
}

const gameTile = ({ name, title, author }) => tile(name, title, author, () => openNew({ challenge: name }, "party"));

const PROTECTION = {
  true: "This browser has agreed to keep them, but clearing its data deletes them. Only a saved file is sure to last.",
  false: "A browser may delete them by itself, and Safari does after seven days without a visit. Save them as a file between games.",
};
let isKeptSafe = false;

function show() {
  isProtected().then((isSo) => isSo === isKeptSafe || ((isKeptSafe = isSo), show()));
  const scenes = allKept("scene");
  const card = (title, action, ...content) =>
    h("section", { class: "card wide" }, h("div", { class: "title" }, h("h2", {}, title), action), content);
  const tiles = (each) => h("div", { class: "tiles" }, each);
  fill(
    $("view-games"),
    card(
      "Your scenes",
      h(
        "span", {},
        fileButton("Open or restore", { id: "scene-files", multiple: true }, openFiles),
        scenes.length > 0 && button({ onclick: () => settled().then(saveAll) }, "Save all as one file"),
      ),
      scenes.length ? tiles(scenes.map(keptScene)) : hint("Whatever you change is kept here, in this browser."),
      scenes.length > 0 && h("p", { id: "protection", class: "remark", "data-key": "protection" }, PROTECTION[isKeptSafe]),
    ),
    card("Start a new scene", null, tiles(shipped.starters.map(starterTile))),
    card("All games", null, tiles(shipped.challenges.map(gameTile))),
  );
}

export const games = { show };
