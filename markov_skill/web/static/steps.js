// One scene's earlier and later files, for Undo and Redo. They are kept with it, so they outlast the tab.

import { keep, kept } from "./shelf.js";

/** Characters of each list that are kept between visits. */
const ROOM = 30_000;

/** The last of these files, as many as there is room for, and at least one. */
function lastOf(files) {
  let size = 0;
  return files.slice(files.findLastIndex((file) => (size += file.length) > ROOM && file !== files.at(-1)) + 1);
}

export class Steps {
  constructor(sceneId, { past = [], future = [] } = kept("undo", sceneId) ?? {}) {
    Object.assign(this, { sceneId, past: [...past], future: [...future] });
  }

  copiedTo(sceneId) {
    return new Steps(sceneId, this);
  }

  /** Notes that the file has changed. A change back to the last one is an undo, whether by the button or by Back. */
  take(from, to) {
    if (from === to) return;
    if (to === this.past.at(-1)) this.future.push(from), this.past.pop();
    else if (to === this.future.at(-1)) this.past.push(from), this.future.pop();
    else this.past.push(from), (this.future = []);
    // Her latest work is the far end of the future.
    const future = [...new Set([...this.future.slice(0, 1), ...lastOf(this.future)])];
    keep("undo", this.sceneId, { past: lastOf(this.past), future });
  }
}
