// What is kept in the browser: scenes, parties, and where she was. Each item has its own key, so tabs do not collide.

const PREFIX = "markov-skill/";
/** Of the stored items. One of another version is left as it is. */
const VERSION = 1;

const unkept = new Set();
/** Whether some item could not be kept, because storage is full or switched off. */
export const isFull = () => unkept.size > 0;

export function keep(kind, id, item, at = Date.now()) {
  const key = `${PREFIX}${kind}/${id}`;
  const isStored = () => {
    try {
      localStorage.setItem(key, JSON.stringify({ ...item, version: VERSION, id, at }));
      return true;
    } catch {
      return false;
    }
  };
  // The steps that Undo could take give way to the work itself.
  const makesRoom = () => allKept("undo").reverse().some((each) => (discard("undo", each.id), isStored()));
  if (isStored() || kind === "undo" || makesRoom()) unkept.delete(key);
  else unkept.add(key);
}

export function kept(kind, id) {
  try {
    const item = JSON.parse(localStorage.getItem(`${PREFIX}${kind}/${id}`));
    return item?.version === VERSION ? item : null;
  } catch {
    return null;
  }
}

/** The latest first. */
export function allKept(kind) {
  const start = `${PREFIX}${kind}/`;
  try {
    const ids = Object.keys(localStorage).filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
    return ids.map((id) => kept(kind, id)).filter(Boolean).sort((one, other) => other.at - one.at);
  } catch {
    return [];
  }
}

export const discard = (kind, id) => localStorage.removeItem(`${PREFIX}${kind}/${id}`);

let hasAsked = false;

/** Asks the browser, once, not to clear the shelf by itself. */
export function protect() {
  if (!hasAsked) navigator.storage?.persist?.().catch(() => {});
  hasAsked = true;
}

export const isProtected = async () => Boolean(await navigator.storage?.persisted?.().catch(() => false));
