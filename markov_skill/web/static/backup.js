// All her scenes and parties as one file, and back again.

import { stateIn } from "./address.js";
import { save } from "./files.js";
import { allKept, keep, kept } from "./shelf.js";
import { newId, workIn } from "./state.js";

const MARK = "markov-skill scenes";

export function saveAll() {
  const all = { holds: MARK, version: 1, scenes: allKept("scene"), parties: allKept("party") };
  save(`${MARK} ${new Date().toISOString().slice(0, 10)}`, "json", JSON.stringify(all, null, 1));
}

/** Resolves to whether `saveAll` wrote the file. */
export const isBackup = (file) => file.slice(0, 200).text().then((start) => start.includes(`"${MARK}"`), () => false);

const isScene = (scene) => typeof scene?.hash === "string" && typeof scene.id === "string";
const isParty = (party) => typeof party?.id === "string" && Array.isArray(party.rows) && party.rows.every(Array.isArray);
const workOf = ({ hash }) => workIn(stateIn(hash));

/** Adds what this browser lacks, and overwrites nothing. Resolves to a note of it. */
export async function restore(file) {
  const { version, scenes, parties } = await file.text().then(JSON.parse).catch(() => ({}));
  if (version !== 1 || !Array.isArray(scenes) || !Array.isArray(parties) || !scenes.every(isScene) || !parties.every(isParty)) {
    return { text: `${file.name} is damaged, or from a later version, so nothing was restored. Try another copy.`, wrong: true };
  }
  const here = new Set(allKept("scene").map(workOf));
  const lacking = scenes.filter((scene) => !here.has(workOf(scene)));
  for (const { id, at, hash, title = "", game } of lacking) {
    keep("scene", kept("scene", id) ? newId() : id, { hash, title: `${title}`, game, file: stateIn(hash).file }, Number(at) || Date.now());
  }
  for (const { id, rows } of parties) {
    const isSame = JSON.stringify(kept("party", id)?.rows) === JSON.stringify(rows);
    if (!isSame) keep("party", kept("party", id) ? `${id} (restored)` : id, { rows });
  }
  const already = scenes.length - lacking.length;
  return `Scenes restored: ${lacking.length}.${already ? ` Already here: ${already}.` : ""}`;
}
