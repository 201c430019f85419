// Files of any kind, each taken for what it holds. One that is refused stops no other.

import { isBackup, restore } from "./backup.js";
import { upload } from "./files.js";
import { edit } from "./form.js";
import { openText } from "./scenes.js";
import { change, note, notes, state } from "./state.js";
import { ask } from "./transport.js";

/** The name of the file that a challenge file builds on, if it names one. */
const baseOf = (text) => /^\s*extends\s*=\s*["'](?:.*[\\/])?(.+?\.toml)["']/im.exec(text)?.[1].toLowerCase();
const isHouseRule = ({ text }) => !/^\s*extends\s*=/m.test(text) && /^\s*\[\[(rule|action|ending)\]\]/m.test(text);

/** Resolves to the challenge files' `texts`, the characters' `sheets`, and what is to be `told` of any other. */
async function sorted(files) {
  const found = { texts: [], sheets: [], told: [] };
  for (const file of files) {
    if (await isBackup(file)) {
      found.told.push(await restore(file));
      change({ view: "games" });
      continue;
    }
    const read = await upload(file);
    const reply = read.error ? read : await ask("scene_in", { upload: read });
    const { text, error } = reply.answer ?? reply;
    if (error) found.told.push({ text: error.includes(file.name) ? error : `${file.name}: ${error}`, wrong: true });
    else if (text === undefined) found.sheets.push(read);
    else found.texts.push({ name: file.name, text });
  }
  return found;
}

export async function openFiles(files) {
  const { texts, sheets, told } = await sorted(files);
  const make = async (what, done) => {
    note();
    await edit([what], { done, reshapes: true });
    told.push(...notes);
  };
  const bases = texts.filter(({ name }) => [{ text: state.file }, ...texts].some(({ text }) => baseOf(text) === name.toLowerCase()));
  const takeInBases = async (left) => {
    const base = left.find(({ name }) => name.toLowerCase() === baseOf(state.file));
    if (!base) return;
    await make({ base: base.text });
    await takeInBases(left.filter((each) => each !== base));
  };
  const scenes = texts.filter((each) => !bases.includes(each) && !isHouseRule(each));
  await takeInBases(bases);
  for (const scene of scenes) {
    await openText(scene);
    await takeInBases(bases);
  }
  for (const { name, text } of texts.filter(isHouseRule)) await make({ include: text, named: name }, `The rules of ${name} are now in this scene.`);
  if (sheets.length && !scenes.length) change({ view: "party" });
  if (sheets.length) await make({ join: sheets });
  note(...told);
}
