// The state as the part of the address after the #, so that a link, a reload and Back all work.

const TEXTS = {
  file: "", view: "odds", target: "", of: "checks", show: "win", rows: "", columns: "",
  // The house rules that her present game has no place for, as a part of a file.
  aside: "",
  // A game at the table keeps the file that it began with, if that has changed since, and the release that it began in.
  began: "", began_in: "",
};
const LISTS = ["moves", "vary", "want", "across"];
const SETTING = "set.";
/** The `challenge` that stands for the link's own file. */
const OWN = "file";
/** Of the address. Those of the first two releases have none. */
const VERSION = "2";
const PACKED = "#z=";
const MOST_UNPACKED = 2e6;

export function stateIn(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = {
    ...Object.fromEntries(Object.entries(TEXTS).map(([name, usual]) => [name, given.get(name) ?? usual])),
    ...Object.fromEntries(LISTS.map((name) => [name, given.getAll(name)])),
  };
  return given.has("v") ? state : migrated(state, given);
}

/** The first two releases kept the kind of play beside the file. */
function migrated(state, given) {
  const withPlay = (text, play) => (text && play === "optimal" ? text.replace(/^\uFEFF?([ \t]*#.*\r?\n)*/, '$&play = "optimal"\n') : text);
  const file = withPlay(state.file, given.get("play"));
  if (!state.moves.length) return { ...state, file };
  const began = withPlay(state.began || state.file, given.get("began_play") ?? given.get("play"));
  return { ...state, file, began: began === file ? "" : began, began_in: "0.2.0" };
}

export function hashOf(state) {
  const pairs = [
    ["v", VERSION],
    ["challenge", OWN],
    ...Object.keys(TEXTS).filter((name) => state[name] !== TEXTS[name]).map((name) => [name, state[name]]),
    ...LISTS.flatMap((name) => state[name].map((value) => [name, value])),
  ];
  return `#${new URLSearchParams(pairs)}`;
}

/** Short enough for a chat message. */
export async function packed(hash) {
  const stream = new Blob([hash]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  // A chat would take a closing - or _ for punctuation, so a letter ends it.
  return `${PACKED}${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}z`;
}

/** Resolves to null if it is packed and damaged. */
export async function unpacked(hash) {
  if (!hash.startsWith(PACKED)) return hash;
  try {
    const text = atob(hash.slice(PACKED.length, -1).replaceAll("-", "+").replaceAll("_", "/"));
    const stream = new Blob([Uint8Array.from(text, (each) => each.charCodeAt(0))]).stream();
    const reader = stream.pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
    let whole = "";
    for (let chunk; !(chunk = await reader.read()).done; ) if ((whole += chunk.value).length > MOST_UNPACKED) return null;
    return whole;
  } catch {
    return null;
  }
}

/**
 * What a link holds beside a file, or null if it holds nothing more. It may name a shipped `challenge`, with a party,
 * house rules and settings, and the `clicks` of the first release's tracker.
 */
export function extrasIn(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const challenge = given.get("challenge") ?? "stalker0";
  const extras = {
    challenge: challenge === OWN ? "" : challenge,
    play: challenge === OWN || given.get("play") !== "optimal" ? "" : "optimal",
    party: given.get("party")?.trim() ?? "",
    rules: given.getAll("with"),
    settings: [...given].filter(([name]) => name.startsWith(SETTING)).map(([name, value]) => [name.slice(SETTING.length), value]),
    clicks: given.getAll("move"),
  };
  return Object.values(extras).some((each) => each.length) ? extras : null;
}
