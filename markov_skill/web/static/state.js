// The whole state lives in the address, after the #, so that a link, a reload and Back all work.

const TEXTS = {
  challenge: "stalker0", party: "", play: "typical", view: "odds", target: "", of: "checks",
  show: "win", rows: "", columns: "", file: "",
};
const LISTS = ["with", "move"];
const SETTING = "set.";
/** The `challenge` that stands for the editor's file. */
export const OWN = "file";
/** Keystrokes in one field make one step of history, until a pause of so many milliseconds. */
const PAUSE = 1500;

export let state = read();
let listener = () => {};
let typing = { field: null, at: 0, timer: 0 };

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const settings = [...given].filter(([name]) => name.startsWith(SETTING));
  return {
    ...Object.fromEntries(Object.entries(TEXTS).map(([name, usual]) => [name, given.get(name) ?? usual])),
    ...Object.fromEntries(LISTS.map((name) => [name, given.getAll(name)])),
    settings: Object.fromEntries(settings.map(([name, value]) => [name.slice(SETTING.length), value])),
  };
}

export function address() {
  const pairs = [
    ...Object.keys(TEXTS).filter((name) => state[name] !== TEXTS[name]).map((name) => [name, state[name]]),
    ...Object.entries(state.settings).map(([name, value]) => [SETTING + name, value]),
    ...LISTS.flatMap((name) => state[name].map((value) => [name, value])),
  ];
  return new URL(`#${new URLSearchParams(pairs).toString().replaceAll("%2C", ",")}`, location.href).href;
}

/** `field` names the field that is being typed in, if one is. */
export function change(changes, field = null) {
  const continues = field && field === typing.field && Date.now() - typing.at < PAUSE;
  clearTimeout(typing.timer);
  const before = address();
  state = { ...state, ...changes };
  typing = { field, at: Date.now(), timer: 0 };
  listener();
  if (!continues && before !== location.href) history.replaceState(null, "", before);
  // Browsers refuse to have their history rewritten at every keystroke.
  if (continues) typing.timer = setTimeout(() => history.replaceState(null, "", address()), 100);
  else if (address() !== before) history.pushState(null, "", address());
}

/** An empty value puts a parameter back to its default. */
export function set(settings, field = null) {
  const all = Object.entries({ ...state.settings, ...settings });
  change({ settings: Object.fromEntries(all.filter(([, value]) => value !== "")) }, field);
}

export function onChange(callback) {
  listener = callback;
  addEventListener("popstate", () => {
    clearTimeout(typing.timer);
    typing.field = null;
    state = read();
    listener();
  });
}

/** What every question needs to know. */
export function game() {
  const source = state.challenge === OWN ? { file: state.file.trim() ? state.file : "# empty" } : { challenge: state.challenge };
  return { ...source, party: state.party, play: state.play, rules: state.with, settings: state.settings };
}
